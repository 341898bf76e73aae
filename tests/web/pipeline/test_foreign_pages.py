"""A page on another site cannot act as staff, even where a proxy adds the token for it."""

import pytest

from tests.support import kyc
from tests.support.clients import succeeded


@pytest.mark.parametrize("site", ["cross-site", "same-site"])
def test_a_form_on_another_site_cannot_take_a_request(investor, reviewer, site):
    take = f"{kyc.submitted(investor).path}/take"
    foreign = {"Sec-Fetch-Site": site, "Origin": "https://other.example"}

    assert reviewer.post(take, headers=foreign).status_code == 403
    succeeded(reviewer.post(take, headers={"Sec-Fetch-Site": "same-origin"}))
