"""Boots an emulated arm64 machine and runs commands in it. TARE_PMU names what `run` built."""
import collections
import os
import re
import shutil
import subprocess
from pathlib import Path

WORK = Path(os.environ["TARE_PMU"])
QEMU = ["qemu-system-aarch64", "-accel", "tcg", "-m", "512", "-nic", "none", "-display", "none"]
BOARD = "virt,gic-version=3"

Outcome = collections.namedtuple("Outcome", "output errors code")

# Gives each of two CPUs a PMU of its own kind. That takes a fourth cell in every interrupt.
TWO_KINDS = """
/ {
    /delete-node/ pmu;
    intc@8000000 {
        #interrupt-cells = <4>;
        ppi-partitions {
            small: interrupt-partition-0 { affinity = <&{/cpus/cpu@0}>; };
            large: interrupt-partition-1 { affinity = <&{/cpus/cpu@1}>; };
        };
    };
    pmu-small { compatible = "arm,cortex-a53-pmu"; interrupts = <1 7 4 &small>; };
    pmu-large { compatible = "arm,cortex-a57-pmu"; interrupts = <1 7 4 &large>; };
};
"""


def output_of(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, timeout=600,
                          **options).stdout


def hybrid_tree(folder, machine):
    def widen(match):
        cells = match[1].split()
        triples = (" ".join(cells[i:i + 3]) + " 0" for i in range(0, len(cells), 3))
        return f"interrupts = <{' '.join(triples)}>"

    output_of(*machine, "-M", "dumpdtb=plain.dtb", cwd=folder, stderr=subprocess.DEVNULL)
    plain = output_of("dtc", "-q", "-I", "dtb", "-O", "dts", "plain.dtb", cwd=folder, text=True)
    source = re.sub(r"\binterrupts = <([^>]*)>", widen, plain) + TWO_KINDS
    output_of("dtc", "-q", "-O", "dtb", "-o", "hybrid.dtb", cwd=folder, input=source, text=True)
    return folder / "hybrid.dtb"


def pack(folder, jobs):
    root = folder / "root"
    for name in "proc", "sys", "dev", "tmp", "lib":
        (root / name).mkdir(parents=True)
    root.chmod(0o755)
    (root / "tmp").chmod(0o1777)
    for name in "ld-linux-aarch64.so.1", "libc.so.6", "libm.so.6":
        path = output_of("aarch64-linux-gnu-gcc", f"-print-file-name={name}", text=True)
        shutil.copy(path.strip(), root / "lib")
    shutil.copy(WORK / "guest/sysroot/usr/lib/aarch64-linux-gnu/libjansson.so.4", root / "lib")
    for program in "guest/init", "arm64/tare", "arm64/tests/suites/counted", \
            "arm64/tests/suites/regional":
        shutil.copy(WORK / program, root)
    (root / "jobs").write_text("".join(f"{job}\n" for job in jobs))
    names = "\n".join(str(path.relative_to(root)) for path in sorted(root.rglob("*")))
    (folder / "initrd").write_bytes(
        output_of("cpio", "-o", "-H", "newc", "--quiet", cwd=root, input=names.encode()))
    return folder / "initrd"


def boot(folder, jobs, cpu="cortex-a57", hybrid=False):
    """Runs a dict of jobs, as init.c reads them, and returns their outcomes by the same keys."""
    machine = [*QEMU, "-M", BOARD, "-cpu", cpu, "-smp", "2" if hybrid else "1"]
    if hybrid:
        machine += ["-dtb", hybrid_tree(folder, machine)]
    # With icount the clock is the instruction count, and the PMU counts instructions.
    console = output_of(
        *machine, "-icount", "shift=0,sleep=off", "-monitor", "none", "-serial", "stdio",
        "-no-reboot", "-kernel", WORK / "guest/kernel", "-initrd", pack(folder, jobs.values()),
        "-append", "console=ttyAMA0 loglevel=1 panic=-1", stdin=subprocess.DEVNULL, text=True,
        errors="replace")
    found = re.findall(r"@@ output\n(.*?)@@ errors\n(.*?)@@ exit (\d+)\n", console, re.DOTALL)
    assert len(found) == len(jobs), console
    return {name: Outcome(out, err, int(code)) for name, (out, err, code) in zip(jobs, found)}
