"""Checks the manifests against Kubernetes' schemas, each other and the service's settings."""

import pytest
import yaml
from kubernetes_validate import ValidationError, validate

from service import PREFIX
from service.settings import Settings
from tests.integrations.support import ROOT

MANIFESTS = {
    path.stem: yaml.safe_load(path.read_text())
    for path in sorted((ROOT / "integrations/kubernetes").glob("*.yaml"))
}
POD = MANIFESTS["deployment"]["spec"]["template"]
(CONTAINER,) = POD["spec"]["containers"]
VERSION = "1.34"


@pytest.mark.parametrize("name", MANIFESTS)
def test_against_the_schema(name):
    manifest = MANIFESTS[name]
    validate(manifest, VERSION, strict=True)
    with pytest.raises(ValidationError):
        validate(manifest | {"spec": manifest["spec"] | {"misspelt": 1}}, VERSION, strict=True)


def test_they_name_each_other():
    deployment, service = MANIFESTS["deployment"], MANIFESTS["service"]["spec"]
    labels = POD["metadata"]["labels"]
    assert service["selector"] == deployment["spec"]["selector"]["matchLabels"] == labels
    assert service["ports"][0]["targetPort"] == CONTAINER["ports"][0]["name"]
    scaled = MANIFESTS["autoscaler"]["spec"]["scaleTargetRef"]
    assert scaled["name"] == deployment["metadata"]["name"]


def test_the_limits_fit_the_settings():
    given = {each["name"].removeprefix(PREFIX).lower(): each for each in CONTAINER["env"]}
    assert given.keys() <= Settings.model_fields.keys()
    assert "secretKeyRef" in given["token"]["valueFrom"]
    settings = Settings(**{name: each["value"] for name, each in given.items() if "value" in each})
    drain = settings.drain_delay_seconds + settings.drain_seconds
    assert POD["spec"]["terminationGracePeriodSeconds"] > drain
    limits = CONTAINER["resources"]["limits"]
    workers = int(limits["cpu"]) * settings.max_memory_bytes
    needed = workers + settings.server_bytes
    assert int(limits["memory"].removesuffix("Gi")) * 2**30 > needed
