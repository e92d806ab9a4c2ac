from gunfight_site import data_directory


def test_secret_key_is_generated_once(tmp_path):
    first = data_directory.read_or_create_secret_key(tmp_path / "key")
    assert len(first) >= 50
    assert data_directory.read_or_create_secret_key(tmp_path / "key") == first
    assert data_directory.read_or_create_secret_key(tmp_path / "other") != first


def test_anonymous_users_cannot_reach_the_admin(client, gm_client):
    assert client.get("/admin/").status_code == gm_client.get("/admin/").status_code == 302
