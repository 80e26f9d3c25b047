from reconcilers.operators.helm import redaction

SECRET = {"apiVersion": "v1", "kind": "Secret", "data": {"password": "b3Blbi1zZXNhbWU="}}


def test_a_manifest_has_no_secret_data_even_where_another_object_repeats_it():
    settings = {"apiVersion": "v1", "kind": "ConfigMap", "data": {"url": "db://open-sesame@db"}}
    text = redaction.manifest([SECRET, settings], {})
    assert "db://***@db" in text
    assert "password" not in text


def test_a_manifest_has_no_password_from_the_overrides():
    settings = {"apiVersion": "v1", "kind": "ConfigMap", "data": {"url": "open-sesame@db.local"}}
    overrides = {"db": {"password": "open-sesame", "host": "db.local"}}
    assert "***@db.local" in redaction.manifest([settings], overrides)


def test_an_error_loses_secret_values_and_quoted_data():
    secrets = set(redaction.in_values({"auth": {"rootPassword": "open-sesame", "user": "shopper"}}))
    error = r'shopper: bad open-sesame: patch "{\"data\":{\"pin\":\"MTIz\"}}"'
    assert redaction.message(error, secrets) == 'shopper: bad ***: patch "{***'
