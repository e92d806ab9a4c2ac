from contextlib import ExitStack

from django.core.files.uploadedfile import SimpleUploadedFile

from combat.web import progress


def test_only_the_requester_reads_progress(rf, gm_client, stranger_client, monkeypatch):
    monkeypatch.setattr(progress, "WRITE_INTERVAL_SECONDS", 0)
    request = rf.post("/", headers={"Cookie": "progress=abc"})
    request.session = gm_client.session
    with progress.track_progress(request) as on_progress:
        on_progress(1, 4)
        assert gm_client.get("/progress/abc/").json() == {"fraction": 0.25, "is_finished": False}
        assert stranger_client.get("/progress/abc/").json() == {"fraction": None, "is_finished": False}
    assert gm_client.get("/progress/abc/").json()["is_finished"]


def test_long_requests_over_the_limit_are_rejected(gm_client):
    def post_file():
        return gm_client.post("/campaigns/import/", {"file": SimpleUploadedFile("x", b"x")}).text

    with ExitStack() as stack:
        for _ in range(progress.MAX_LONG_REQUESTS):
            stack.enter_context(progress.acquire_long_request_slot())
        assert "Try again in a moment" in post_file()
    assert "not a campaign file" in post_file()
