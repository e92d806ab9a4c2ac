import pytest
from django.contrib.auth.models import Group

from armoury.models import Armoury
from tests.conftest import create_client
from tests.support.armoury_import import import_content


@pytest.fixture
def site_armoury(db):
    armoury = Armoury(name="Harbour", system="d100")
    import_content(armoury)
    return armoury


@pytest.fixture
def own_armoury(gm):
    armoury = Armoury(name="My guns", system="d100", owner=gm)
    import_content(armoury)
    return armoury


@pytest.fixture
def curator_client(django_user_model):
    curator = django_user_model.objects.create_user("curator", is_staff=True)
    curator.groups.add(Group.objects.get(name="Curator"))
    return create_client(curator)
