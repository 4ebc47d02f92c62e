"""A Slurm cluster of one node: Debian's munged, slurmctld and slurmd, as this user and on loopback."""

import contextlib
import os
import pwd
import shutil
import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path

DAEMONS = ("munged", "slurmctld", "slurmd")
SEARCH_PATH = os.environ["PATH"] + ":/usr/sbin"

CONFIGURATION = """\
ClusterName=test
SlurmctldHost={host}({address})
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerType=sched/builtin
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1
SlurmdParameters=config_overrides
KillWait=1
NodeName=n1 NodeHostname={host} NodeAddr={address} CPUs=4
PartitionName=usual Nodes=n1 Default=YES
PartitionName=other Nodes=n1
"""


def own_address() -> str:
    """Slurm's daemons listen on the address of the host's name, or else on all."""
    try:
        return socket.gethostbyname(socket.gethostname())
    except OSError:
        return "no address"


def obstacle() -> str | None:
    missing = [name for name in (*DAEMONS, "sbatch") if shutil.which(name, path=SEARCH_PATH) is None]
    if missing:
        return f"Slurm's programs are not installed: {', '.join(missing)}"
    if not own_address().startswith("127."):
        return f"Slurm cannot be kept to loopback, since this host's name stands for {own_address()}"
    return None


def wait_until(condition: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + 120
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited in vain for {what}")
        time.sleep(0.1)


def free_ports(address: str) -> list[int]:
    with socket.create_server((address, 0)) as first, socket.create_server((address, 0)) as second:
        return [first.getsockname()[1], second.getsockname()[1]]


class Cluster:
    def __init__(self, folder: Path) -> None:
        # Nothing of a real cluster's settings may reach these commands.
        foreign = ("SLURM", "SBATCH_", "SQUEUE_", "SCANCEL_", "SINFO_", "SCONTROL_")
        self.environment = {name: value for name, value in os.environ.items() if not name.startswith(foreign)}
        self.environment.update(SLURM_CONF=str(folder / "slurm.conf"), PATH=SEARCH_PATH)

    def call(self, *command: str) -> str:
        return subprocess.run(command, env=self.environment, capture_output=True, text=True).stdout

    def next_job(self) -> int:
        lines = self.call("scontrol", "show", "config").splitlines()
        return next(int(line.split("=")[1]) for line in lines if line.startswith("NEXT_JOB_ID"))

    def is_idle(self) -> bool:
        return self.call("squeue", "--noheader") == ""


@contextlib.contextmanager
def daemon(cluster: Cluster, folder: Path, *command: str) -> Iterator[None]:
    with (folder / f"{command[0]}.log").open("w") as log:
        # It goes with this process even if that is killed.
        tied = ("setpriv", "--pdeathsig", "KILL", *command)
        process = subprocess.Popen(tied, env=cluster.environment, cwd=folder, stdout=log, stderr=log)
    try:
        yield
    finally:
        process.kill()
        process.wait()


@contextlib.contextmanager
def running_cluster(folder: Path) -> Iterator[Cluster]:
    cluster = Cluster(folder)
    host = socket.gethostname().split(".")[0]
    address, user = own_address(), pwd.getpwuid(os.getuid()).pw_name
    ports = free_ports(address)
    settings = CONFIGURATION.format(host=host, address=address, ports=ports, user=user, folder=folder)
    (folder / "slurm.conf").write_text(settings)
    (folder / "munge.key").touch(0o600)
    (folder / "munge.key").write_bytes(os.urandom(128))
    munge = [f"--{name}-file={folder}/munge.{name}" for name in ("key", "pid", "seed")]

    with daemon(cluster, folder, "munged", "-F", "--force", f"--socket={folder}/munge.socket", *munge):
        wait_until((folder / "munge.socket").exists, "munged")
        with daemon(cluster, folder, "slurmctld", "-D"), daemon(cluster, folder, "slurmd", "-D", "-N", "n1"):
            try:
                wait_until(lambda: "idle\n" in cluster.call("sinfo", "--noheader", "--format=%T"), "the node")
            except TimeoutError as error:
                logs = "".join((folder / f"{name}.log").read_text() for name in DAEMONS)
                raise RuntimeError(f"Slurm did not start:\n{logs}") from error
            try:
                yield cluster
            finally:
                cluster.call("scancel", f"--user={os.getuid()}")
                wait_until(cluster.is_idle, "the last jobs to end")
