// A program that must compile, with every type from the OpenAPI document.
import createClient from "openapi-fetch";
import type { components, paths } from "./api.js";

type Schemas = components["schemas"];

const api = createClient<paths>({ baseUrl: "http://127.0.0.1:8080" });
const PERSON = "/api/v1/profile/persons/{personId}";
const DOCUMENT = `${PERSON}/documents/{documentId}` as const;

export async function addSpouse(key: string): Promise<string | undefined> {
  const { data, error } = await api.POST("/api/v1/profile/persons", {
    params: { header: { "Idempotency-Key": key, "Accept-Language": "ru" } },
    body: { relation: "Spouse", firstName: "Проба", middleName: null, birthDate: "1992-03-05" },
  });
  if (error?.code === "PROFILE_LIMIT_REACHED") return `${error.kind}: ${error.limit.toFixed()}`;
  if (error?.code === "PROFILE_VALIDATION_FAILED") return error.errors[0]?.message;
  if (error) return error.title;
  return "commandId" in data ? data.commandId : data.id;
}

export async function addDocuments(personId: string, countryId: string) {
  const issue = { issuedAt: "2015-03-05", issuedBy: "МВД" };
  const bodies: Schemas["NewDocumentInput"][] = [
    { type: "PassportRu", fields: { number: "4509123456", divisionCode: "770-001", ...issue } },
    { type: "PassportForeign", countryId, fields: { number: "AA1234567", ...issue } },
    { type: "Custom", fields: { title: "Licence", expiresAt: null, extra: { Category: "B" } } },
  ];
  for (const body of bodies) {
    await api.POST(`${PERSON}/documents`, { params: { path: { personId } }, body });
  }
}

export async function sendBackWhatWasRead() {
  const { data: profile } = await api.GET("/api/v1/profile/me");
  if (profile) await api.PATCH("/api/v1/profile/me/settings", { body: { ...profile, locale: "en" } });

  const { data: family } = await api.GET("/api/v1/profile/persons", {
    params: { query: { include: "documents", includeArchived: false } },
  });
  for (const person of family?.items ?? []) {
    const params = { path: { personId: person.id }, header: { "If-Match": `"${person.version}"` } };
    await api.PATCH(PERSON, { params, body: { ...person, birthPlace: "г. Москва" } });
    for (const document of person.documents ?? []) {
      const path = { personId: person.id, documentId: document.id };
      await api.PATCH(DOCUMENT, { params: { path }, body: document });
      await api.PATCH(DOCUMENT, { params: { path }, body: { fields: { issuedBy: "МВД" } } });
    }
  }

  const { data: templates } = await api.GET("/api/v1/profile/requisite-templates");
  for (const template of templates?.items ?? []) {
    await api.PATCH("/api/v1/profile/requisite-templates/{templateId}", {
      params: { path: { templateId: template.id } },
      body: { ...template, name: "Mine" },
    });
  }
}

export async function templatesInTheWay(personId: string): Promise<string[]> {
  const { error } = await api.POST(`${PERSON}/archive`, { params: { path: { personId } } });
  return error?.code === "PROFILE_USED_IN_TEMPLATE" ? error.templateIds : [];
}

export async function statusInTheWay(requestId: string): Promise<Schemas["RequestStatus"] | null> {
  const { error } = await api.POST("/api/v1/profile/verification-requests/{requestId}/submit", {
    params: { path: { requestId } },
  });
  return error?.code === "PROFILE_VERIFICATION_INVALID_STATE" ? error.requestStatus : null;
}

export function divisionCodes(snapshot: Schemas["RequisiteSnapshot"]): string[] {
  return snapshot.documents.flatMap((each) =>
    each.type === "PassportRu" ? [each.fields.divisionCode] : [],
  );
}

export function wording(labels: Schemas["Labels"], person: Schemas["PersonView"]): string {
  return labels.relation[person.relation];
}

export async function readings(cursor?: string): Promise<number> {
  const { data } = await api.GET("/api/v1/profile/me/access-log", { params: { query: { cursor } } });
  if (!data) return 0;
  return data.items.length + (data.nextCursor ? await readings(data.nextCursor) : 0);
}

export function failureOf(command: Schemas["CommandView"]): string | null {
  return command.status === "Failed" ? command.body.code : null;
}

export function fromForm({ type }: Schemas["DocumentTypeView"], fields: Record<string, string>) {
  return { type, fields } as Schemas["NewDocumentInput"];
}
