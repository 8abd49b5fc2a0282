"""What an sbatch, srun or salloc line asks for, what Slurm should record for it, and whether Slurm refuses it."""

from tresaudit.slurm.request.counts import Expected, expect, gres_asked
from tresaudit.slurm.request.fields import scontrol_fields
from tresaudit.slurm.request.model import JobRequest
from tresaudit.slurm.request.options import NEWEST, Version, parse_version
from tresaudit.slurm.request.submission import Submission, parse_command
from tresaudit.slurm.request.submit_line import SubmitLine, read_submit_line

__all__ = [
    "NEWEST",
    "Expected",
    "JobRequest",
    "Submission",
    "SubmitLine",
    "Version",
    "expect",
    "gres_asked",
    "parse_command",
    "parse_version",
    "read_submit_line",
    "scontrol_fields",
]
