#!/bin/sh
# Install a wheel, and the committed tree by its git URL, each into a clean environment outside the
# checkout. Each must run the demo and serve styled, translated pages.
set -eu
checkout=$(cd "$(dirname "$0")/.." && pwd)
python="$checkout/.venv/bin/python"
work=$(mktemp -d)
server=
trap '[ -z "$server" ] || kill "$server"; rm -rf "$work"' EXIT
cd "$work"

git clone -q "$checkout" clone
"$python" -m pip wheel -q --disable-pip-version-check --no-deps -w dist ./clone
mkdir library
cat >config.toml <<TOML
data_dir = "data"
server.port = 0
downloads.path = "downloads"
library = { movies = "library", series = "library" }
builtin = { listen = "127.0.0.1:0", discovery = false }
TOML

for source in dist/seedshelf-*.whl "git+file://$checkout"; do
    rm -rf env data/address
    "$python" -m venv env
    env/bin/pip install -q --disable-pip-version-check -c "$checkout/requirements.txt" "$source"
    env/bin/seedshelf demo | grep "Copper Light S02E03.mkv"
    env/bin/seedshelf serve --config config.toml >server.log 2>&1 &
    server=$!
    "$python" - <<'PYTHON'
import pathlib, re, time
import httpx2

address, deadline = pathlib.Path("data/address"), time.monotonic() + 60
while not address.exists():
    assert time.monotonic() < deadline, pathlib.Path("server.log").read_text()
    time.sleep(0.1)
with httpx2.Client(base_url=address.read_text().strip(), trust_env=False) as client:
    page = client.get("/login", headers={"Accept-Language": "ru"}).text
    assert "Пароль ещё не задан" in page
    assets = set(re.findall(r'"(/static/[^"]+)"', page))
    assert {"/static/htmx.min.js", "/static/base.css"} <= assets
    assert all(client.get(asset).raise_for_status().content for asset in assets)
PYTHON
    kill "$server"
    wait "$server"
    server=
    echo "ok: $source"
done
