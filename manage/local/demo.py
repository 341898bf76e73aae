"""The demo's users, made the way real ones are: an identity event, then calls to the API."""

import json
from pathlib import Path

import click

from manage.local.broker import Publisher
from manage.local.caller import Caller, request
from manage.local.family import add_family
from manage.local.identity import SUBJECTS, Identity, announce, user_upserted
from manage.local.specimens import APPLICANTS, Applicant, Paper, draw_scan
from manage.local.system import LocalError, write_secret
from manage.local.waiting import pause

INVESTOR = SUBJECTS["investor"]


def ensure_demo(folder: Path, url: str, identity: Identity, publisher: Publisher) -> str:
    """Create the demo unless `folder` has it already. Returns the id of its template."""
    record = folder / "demo.json"
    if not record.exists():
        announce(publisher, user_upserted(INVESTOR))
        template_id = add_family(Caller(url, identity.token("investor")))
        write_secret(record, json.dumps({"userId": INVESTOR, "templateId": template_id}))
    try:
        _ensure_queue(folder / "demo-queue.json", url, identity, publisher)
    except LocalError as error:  # a tight limit, say, which is no reason not to start
        click.echo(f"The review queue lacks some specimens. {error}", err=True)
    return str(json.loads(record.read_text())["templateId"])


def _ensure_queue(record: Path, url: str, identity: Identity, publisher: Publisher) -> None:
    if record.exists():
        return
    for each in APPLICANTS:
        names = {"LastName": each.last_name, "FirstName": each.first_name, "MiddleName": None}
        announce(publisher, user_upserted(each.id, 1, **names))
    for each in APPLICANTS:
        caller = Caller(url, identity.token("investor", each.id))
        profile = caller.profile()
        if profile["verificationStatus"] != "NotVerified":
            continue
        if not profile["capabilities"]["submitVerification"]:
            return  # verification is switched off; a later start may have it on
        _apply(caller, f"/persons/{profile['selfPersonId']}", each)
    write_secret(record, json.dumps({"userIds": [each.id for each in APPLICANTS]}))


def _apply(caller: Caller, person: str, applicant: Applicant) -> None:
    countries = {each["isoCode2"]: each["id"] for each in caller.read("/countries")["items"]}
    citizenship = countries.get(applicant.citizenship)
    details = {"birthDate": applicant.birth_date, "citizenshipCountryId": citizenship}
    caller.write("PATCH", person, details)
    ids = [_add_paper(caller, f"{person}/documents", applicant, each) for each in applicant.papers]
    draft = caller.write("POST", "/verification-requests", {"documentIds": ids})
    caller.write("POST", f"/verification-requests/{draft['id']}/submit")


def _add_paper(caller: Caller, documents: str, applicant: Applicant, paper: Paper) -> str:
    pause(0)  # lets Ctrl-C through
    document_id = caller.write("POST", documents, {"type": paper.type, "fields": paper.fields})[
        "id"
    ]
    held = caller.read(documents)["items"]
    if not any(each["id"] == document_id and each["scans"] for each in held):
        scans, content = f"{documents}/{document_id}/scans", draw_scan(applicant, paper)
        file = {"fileName": paper.file_name, "contentType": paper.scan_type, "size": len(content)}
        # The link of an interrupted start may have expired.
        upload = caller.write("POST", f"{scans}/uploads", file, afresh=True)
        request(upload["method"], upload["url"], headers=upload["headers"], data=content)
        caller.write("POST", scans, {"fileId": upload["fileId"]})
    return str(document_id)
