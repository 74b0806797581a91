"""What programs compile and link against: the public headers and the libraries' symbols."""
import re
import sys

import pytest
from harness import BUILD, SOURCE, need, run

ALL_HEADERS = sorted(str(path.relative_to(SOURCE / "include"))
                     for path in (SOURCE / "include").rglob("*.h"))
HEADERS = [header for header in ALL_HEADERS if not header.startswith("tare-gbench/")]
LISTED = re.findall(r"^\s*(tare_\S*);", (SOURCE / "packaging/tare.map").read_text(), re.MULTILINE)

elf = pytest.mark.skipif(sys.platform != "linux", reason="it reads ELF symbols")


def defined(library, *flags):
    lines = run("nm", "-P", "--defined-only", *flags, BUILD / library).stdout.splitlines()
    return [line.split()[0] for line in lines if not line.endswith(":") and line.split()[1] != "A"]


def test_the_export_list_names_each_public_function_once():
    text = "".join((SOURCE / "include" / header).read_text() for header in ALL_HEADERS)
    declared = re.findall(r"^TARE_API\b[^(;]*?(\w+)\(", text, re.MULTILINE)
    assert "tare_main" in declared
    declared.remove("tare_gbench_range")  # which is libtare-gbench.a
    assert sorted(LISTED) == sorted(declared), "packaging/tare.map must match TARE_API in include/"


@elf
def test_the_shared_library_exports_exactly_the_list_each_with_a_version():
    exported = [name.partition("@@TARE_") for name in defined("libtare.so", "--dynamic")]
    assert sorted(name for name, _, _ in exported) == sorted(LISTED)
    assert all(version for _, _, version in exported)


@elf
def test_the_static_library_takes_none_of_a_programs_names():
    names = [name.removeprefix("__odr_asan.") for name in defined("libtare.a", "--extern-only")]
    assert set(LISTED) <= set(names)
    assert [name for name in names if not name.startswith(("tare_", "tr_"))] == []
    assert defined("libtare-main.a", "--extern-only") == ["main"]


@pytest.mark.parametrize("compiler, language, standard", [
    ("gcc", "c", "c11"), ("clang", "c", "c11"), ("g++", "c++", "c++17"), ("clang++", "c++", "c++17")
])
@pytest.mark.parametrize("header", HEADERS)
def test_each_header_compiles_alone_and_twice_without_a_warning(
        header, compiler, language, standard):
    need(compiler)
    done = run(compiler, "-x", language, f"-std={standard}", "-O2", "-Wall", "-Wextra",
               "-Wpedantic", "-Wshadow", "-Wundef", "-Wconversion", f"-I{SOURCE / 'include'}",
               "-S", "-o", "-", "-", input=f"#include <{header}>\n" * 2 + "extern int used;\n")
    assert done.stderr == ""
