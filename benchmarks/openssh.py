"""A throwaway OpenSSH server on loopback, and a connection to it that is cut."""

import getpass
import shlex
import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.processes import is_running
from tests.driving import COMMAND, PATIENCE, Terminal

_HOST = "127.0.0.1"
# Even if this benchmark is killed, its server ends.
_SERVER_SECONDS = 120


class NoServerError(Exception):
    pass


@contextmanager
def server(folder: Path) -> Iterator[list[str]]:
    """Gives the ssh command that reaches it. It accepts one key, made here, for this user."""
    sshd = shutil.which("sshd") or shutil.which("/usr/sbin/sshd")
    if sshd is None:
        raise NoServerError("install openssh-server")
    for key in ("host", "user"):
        subprocess.run(["ssh-keygen", "-qt", "ed25519", "-N", "", "-f", folder / key], check=True)
    with socket.create_server((_HOST, 0)) as probe:
        port = probe.getsockname()[1]
    (folder / "known").write_text(f"[{_HOST}]:{port} {(folder / 'host.pub').read_text()}")
    settings = {
        "ListenAddress": f"{_HOST}:{port}",
        "HostKey": folder / "host",
        "AuthorizedKeysFile": folder / "user.pub",
        "AllowUsers": getpass.getuser(),
        "AuthenticationMethods": "publickey",
        "DisableForwarding": "yes",
        "PermitUserRC": "no",
        "StrictModes": "no",  # It refuses keys under /tmp otherwise.
        "PidFile": "none",
    }
    (folder / "config").write_text("".join(f"{k} {v}\n" for k, v in settings.items()))
    serving = ["timeout", str(_SERVER_SECONDS), sshd, "-De", "-f", str(folder / "config")]
    with subprocess.Popen(serving, stderr=subprocess.PIPE, text=True) as process:
        try:
            if "Server listening" not in (first_line := process.stderr.readline()):
                raise NoServerError(first_line.strip())
            options = [
                f"UserKnownHostsFile={folder / 'known'}",
                "IdentitiesOnly=yes",
                "IdentityAgent=none",
                "BatchMode=yes",
            ]
            client = ["ssh", "-t", "-F", "none", "-i", str(folder / "user"), "-p", str(port)]
            yield [*client, *(f"-o{option}" for option in options), _HOST]
        finally:
            process.terminate()


def seconds_to_end(client: list[str], folder: Path, env: dict[str, str], sighup: bool) -> float:
    """Kill the client in mid-animation, and time the explorer's end."""
    variables = [f"{name}={value}" for name, value in (env | {"LANG": "C.UTF-8"}).items()]
    explorer = shlex.join(["env", *variables, *COMMAND, "iris"])
    script = f"echo $$ > {shlex.quote(str(folder / 'pid'))}; exec {explorer}"
    script = script if sighup else f"trap '' HUP; {script}"
    with Terminal(shlex.join(["sh", "-c", script]), program=client) as terminal:
        terminal.sees("homogeneity")
        terminal.type("+")
        terminal.sees("k = 4", "▶ step")
        pid = int((folder / "pid").read_text())
        terminal.process.kill()
        killed = time.monotonic()
        while is_running(pid):
            assert time.monotonic() < killed + PATIENCE, f"process {pid} is still running"
            time.sleep(0.005)
        return time.monotonic() - killed


def trial(env: dict[str, str]) -> str:
    with tempfile.TemporaryDirectory() as name:
        try:
            with server(Path(name)) as client:
                told, untold = (seconds_to_end(client, Path(name), env, s) for s in (True, False))
        except NoServerError as error:
            return f"not run: {error}"
    return f"ended in {told:.2f} s; with SIGHUP ignored, in {untold:.2f} s"
