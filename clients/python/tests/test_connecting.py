import shutil
import socket
import subprocess

import pytest

import zerogym


def test_a_wrong_address_is_named_with_its_fix(client):
    with pytest.raises(ValueError, match="gRPC listener"):
        zerogym.connect(client.url)
    with pytest.raises(zerogym.GymError, match="is an HTTP port"):
        zerogym.connect(client.url.removeprefix("http://"))
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unused.getsockname()[1]}"
        with pytest.raises(zerogym.GymError, match="zerogym serve"):
            zerogym.connect(address, retry_seconds=0)
        with zerogym.connect([address, *client.addresses], retry_seconds=0) as either:
            assert len(either.env("tally").reset_many(range(4))) == 4


def test_proxy_variables_are_ignored(client, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        for name in ("http_proxy", "https_proxy", "grpc_proxy", "HTTP_PROXY"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{proxy.getsockname()[1]}")
        monkeypatch.setenv("no_proxy", "")
        monkeypatch.setenv("ZEROGYM_ADDRESS", client.addresses[0])
        assert zerogym.connect().env("tally").reset(0).prompt == "total 0"


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs the openssl command to make a certificate")
def test_a_server_with_tls_and_a_token_takes_only_a_client_with_both(tmp_path, caplog):
    caplog.set_level("DEBUG")
    cert, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=test"
    names = ["-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run([*request.split(), *names, "-out", cert, "-keyout", key], check=True, capture_output=True)
    with zerogym.launch(data=tmp_path, workers=1, token="s3cret", tls_cert=cert, tls_key=key) as own:
        client = zerogym.connect(own.addresses, token="s3cret", tls=cert)
        assert len(client.env("selfevo").reset_many(range(200))) == 200
        assert not client.env("selfevo").reset(0).step("x" * 3_000_000).solved
        assert "s3cret" not in repr(client) + repr(client._pool.endpoints) + caplog.text
        assert not [each for each in caplog.records if each.name.startswith("hpack")]
        for settings, cause in [
            ({"tls": cert}, "UNAUTHENTICATED.*pass token="),
            ({"tls": cert, "token": "other"}, "the token is wrong"),
            ({"tls": True, "token": "s3cret"}, "not trusted"),
            ({"token": "s3cret"}, "if the server uses TLS"),
        ]:
            with pytest.raises(zerogym.GymError, match=cause):
                zerogym.connect(own.addresses, retry_seconds=0, **settings)


def test_launch_shows_why_a_server_did_not_start(tmp_path):
    with pytest.raises(zerogym.GymError, match="--wrokers"):
        zerogym.launch(data=tmp_path, wrokers=1)
