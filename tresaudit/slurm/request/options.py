"""The options of sbatch, srun and salloc from 20.11 to 26.05, and the variables that stand for them."""

import re
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from tresaudit.common.text import shortened
from tresaudit.slurm.releases import Release

Version = tuple[int, int]
NEWEST: Version = (26, 5)
COMMANDS = ("sbatch", "srun", "salloc")

# name[/letter], then `=` if it needs a value, or `?` if it takes one only when attached.
_OPTIONS = {
    "sbatch srun salloc": """
        account/A= acctg-freq= autocomplete= bb= bbf= begin/b= chdir/D= cluster= cluster-constraint= clusters/M=
        comment= consolidate-segments constraint/C= container= container-id= context= contiguous core-spec/S=
        cores-per-socket= cpu-freq= cpus-per-gpu= cpus-per-task/c= deadline= delay-boot= dependency/d= distribution/m=
        exclude/x= exclusive? extra= extra-node-info/B= gid= gpu-bind= gpu-freq= gpus/G= gpus-per-node=
        gpus-per-socket= gpus-per-task= gres= gres-flags= help/h hint= hold/H job-name/J= licenses/L= mail-type=
        mail-user= mcs-label= mem= mem-bind= mem-per-cpu= mem-per-gpu= mem-update= mincpus= network= nice? no-kill/k?
        nodefile/F= nodelist/w= nodes/N= ntasks/n= ntasks-per-core= ntasks-per-gpu= ntasks-per-node=
        ntasks-per-socket= ntasks-per-tres= oom-kill-step? overcommit/O oversubscribe/s partition/p= power= prefer=
        priority= profile= qos/q= quiet/Q reboot reservation= resources= resv-ports? runtime= segment= signal=
        sockets-per-node= spread-job spread-segments stepmgr switches= tasks-per-node= thread-spec= threads-per-core=
        time/t= time-min= tmp= tres-bind= tres-per-task= uid= usage use-min-nodes verbose/v version/V wckey=""",
    "sbatch srun": "error/e= export= input/i= open-mode= output/o= parsable propagate? test-only",
    "sbatch salloc": "get-user-env? wait-all-nodes=",
    "srun salloc": "immediate/I? x11?",
    "sbatch": "array/a= batch= export-file= external ignore-pbs kill-on-invalid-dep= no-requeue requeue? wait/W wrap=",
    "salloc": "bell kill-command/K? no-bell no-shell",
    "srun": """
        accel-bind= async bcast? bcast-exclude= compress? cpu-bind= cpu_bind= debugger-test disable-status/X epilog=
        exact external-launcher? het-group= ignore-signals= interactive jobid= kill-on-bad-exit/K? label/l mpi=
        msg-timeout= multi-prog no-allocate/Z overlap? pack-group= preserve-env/E prolog= pty? quit-on-interrupt
        relative/r= send-libs? slurmd-debug= task-epilog= task-prolog= threads/T= treewidth= unbuffered/u wait/W=
        wait-for-children whole""",
}
_SINCE = {"tres-per-task": (23, 2), "tres-bind": (23, 11)}
_SYNONYMS = {"tasks-per-node": "ntasks-per-node", "cluster": "clusters"}

_SHARED_VARIABLES = """constraint cpus-per-gpu exclusive gpu-bind gpu-freq gpus gpus-per-node gpus-per-socket
    gpus-per-task gres hint mem-per-cpu mem-per-gpu overcommit partition threads-per-core tres-bind tres-per-task"""
_SRUN_VARIABLES = {
    "SLURM_CPUS_PER_TASK": "cpus-per-task",
    "SRUN_CPUS_PER_TASK": "cpus-per-task",
    "SLURM_JOB_ID": "jobid",
    "SLURM_JOB_NUM_NODES": "nodes",
    "SLURM_NCORES_PER_SOCKET": "cores-per-socket",
    "SLURM_NSOCKETS_PER_NODE": "sockets-per-node",
    "SLURM_NPROCS": "ntasks",
    "SLURM_NTASKS": "ntasks",
    "SLURM_NTASKS_PER_GPU": "ntasks-per-gpu",
    "SLURM_NTASKS_PER_NODE": "ntasks-per-node",
    "SLURM_NTASKS_PER_TRES": "ntasks-per-tres",
}


class Option(NamedTuple):
    name: str
    arity: str
    """`=` needs a value, `?` takes an attached one, and empty takes none."""


def parse_version(text: str) -> Version:
    """`23.11`, `23.11.4` or `slurm 23.11.4`. Raises ValueError."""
    if (version := Release.parse(text).major) < (20, 11):
        raise ValueError(f"{shortened(text)!r} is not a Slurm release from 20.11 on, such as 24.11")
    return version


@cache
def option_table(command: str, version: Version, plugin_options: tuple[str, ...]) -> dict[str, Option]:
    """By spelling: `--gpus` and `-G`. Options of SPANK plugins are taken to need a value."""
    table = {f"--{name}": Option(name, "=") for name in plugin_options}
    for commands, specs in _OPTIONS.items():
        for name, letter, arity in re.findall(r"([\w-]+)(?:/(\w))?([=?]?)", specs if command in commands else ""):
            if version >= _SINCE.get(name, version):
                table[f"--{name}"] = Option(_SYNONYMS.get(name, name), arity)
                if letter:
                    table[f"-{letter}"] = table[f"--{name}"]
    return table


def is_later_option(name: str) -> bool:
    return name in _SINCE


def options_from_environment(command: str, env: Mapping[str, str], version: Version) -> dict[str, str]:
    prefix = "SLURM" if command == "srun" else command.upper()
    variables = {"SLURM_HINT": "hint", f"{prefix}_MEM_PER_NODE": "mem"}
    variables |= {f"{prefix}_{name.upper().replace('-', '_')}": name for name in _SHARED_VARIABLES.split()}
    if command == "srun":
        variables |= _SRUN_VARIABLES
        if (22, 5) <= version < (23, 11):
            del variables["SLURM_CPUS_PER_TASK"]
    return {
        name: env[variable]
        for variable, name in variables.items()
        if variable in env and version >= _SINCE.get(name, version)
    }
