import json
import threading
from http.client import HTTPConnection
from urllib.parse import urlsplit

from spacy_namesake.review.server import listen


def test_only_the_page_can_read_and_answer(sit, marked):
    session = sit([marked("{Mercury} rose.")])
    server, address = listen(session)
    threading.Thread(target=server.serve_forever, args=[0.01]).start()
    url, answer = urlsplit(address), json.dumps({"number": 0, "asked": "chosen", "entity": "NIL"})

    def send(path, body=None, **headers):
        connection = HTTPConnection(url.netloc)
        headers = {"Content-Type": headers.pop("type", "application/json")} | headers
        connection.request("POST" if body else "GET", path, body, headers)
        response = connection.getresponse()
        connection.close()
        return response

    try:
        assert server.socket.getsockname()[0] == "127.0.0.1"
        assert "default-src 'none'" in send(url.path).getheader("Content-Security-Policy")
        assert [send(path).status for path in ("/", "/api/state", "/x/api/state")] == [404] * 3
        assert send(f"{url.path}api/state", Host="elsewhere.invalid").status == 400
        path = f"{url.path}api/answer"
        assert send(path, answer, Origin="http://elsewhere.invalid").status == 403
        assert send(path, answer, type="text/plain").status == 415
        assert send(path, answer.replace("0", "-1")).status == 404
        assert not session.keeper.file.path.exists()
        assert send(path, answer, Origin=f"http://{url.netloc}").status == 200
        assert session.keeper.file.path.exists()
    finally:
        server.shutdown()
