import pytest

from tests.mirror import rows


@pytest.fixture
def mirror(db):
    mirror = rows.Mirror()
    mirror.put(rows.provider(), rows.secret())
    return mirror


@pytest.fixture
def client(client, db, django_user_model):
    client.force_login(django_user_model.objects.create_superuser("admin"))
    return client
