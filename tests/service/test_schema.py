import subprocess
import sys
from pathlib import Path

import pytest
import schemathesis
from tests.service.calls import read

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"


@pytest.mark.drill
def test_generated_requests_get_a_documented_answer_and_never_a_500(client, tmp_path):
    command = [Path(sys.executable).with_name("schemathesis"), "run", str(client.base_url.join("/openapi.json"))]
    options = ["--checks", CHECKS, "--max-examples", "30", "--seed", "1", "--request-timeout", "60"]
    options += ["--suppress-health-check", "all", "--phases", "examples,coverage,fuzzing"]
    result = subprocess.run([*command, *options], cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout
    assert "Tested: 9" in result.stdout, result.stdout


def test_a_full_reading_fits_its_published_schema(client, films):
    published = schemathesis.openapi.from_dict(client.get("/openapi.json").json())
    response = read(client, films[0], heat_maps="true")
    response.request.read()
    assert response.status_code == 200
    assert published["/v1/read"]["POST"].is_valid_response(response)
