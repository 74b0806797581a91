"""Today's suite on old commits, two builds of one commit, and what results say of their origin."""
import os
import shutil

import pytest
from harness import SANITIZE, build, measure, need
from projects import (BENCH, CMAKE, COMPILE, CORPUS_BENCH, FLAGS, GIT_ENV, Project, contents, costs,
                      kernel, ratios)


def contexts(done):
    return done.result["old"]["context"], done.result["new"]["context"]


def differences(done):
    return {row["key"] for row in done.result.get("differences", [])}


def test_a_history_with_no_benchmarks_takes_todays_in_one_command(tmp_path):
    project = Project(tmp_path).commit({"kernel.c": kernel(100)}).commit({"kernel.c": kernel(50)})
    project.write({"bench.c": BENCH, "build.sh": COMPILE, ".gitignore": "build.sh\n"})
    before = contents(project.path)
    words = ["HEAD~1", "HEAD", "--suite", "bench.c", "--suite", project.path / "build.sh"]
    done = project.diff(*words, build="sh build.sh")
    assert costs(done) == (100, 50) and contents(project.path) == before
    assert contexts(done)[0]["suite"] == "bench.c, build.sh"
    project.write({"bench.c": BENCH.replace("cost(),", "2 * cost(),")})
    assert costs(project.diff(*words, build="sh build.sh")) == (200, 100)
    assert "--suite PATH" in project.diff("HEAD~1", "HEAD", code=3).stderr


def test_the_last_attempt_takes_todays_suite_too(tmp_path):
    project = Project(tmp_path).start({})
    project.write({"kernel.c": kernel(50)}).diff("main")
    project.write({"bench.c": BENCH.replace("cost(),", "2 * cost(),")})
    assert costs(project.diff("--last", "--suite", "bench.c")) == (100, 100)


def test_a_folder_replaces_the_commits_own_even_if_git_ignores_it(tmp_path):
    project = Project(tmp_path).start({"bench.c": CORPUS_BENCH, "corpus/gone": "1",
                                       "corpus/kept": "1"})
    (project.path / "corpus/gone").unlink()
    project.write({".gitignore": "*.bin\n", "corpus/kept": "22", "corpus/new.bin": "333"})
    assert ratios(project.diff("main", "--suite", "corpus/")) == {
        "size/file=kept": 1, "size/file=new.bin": 1}


def test_a_link_in_an_old_commit_does_not_lead_the_suite_out_of_the_copy(tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "price.h").write_text("#define PRICE 1\n")
    project = Project(tmp_path)
    (project.path / "data").symlink_to(outside)
    project.start({"kernel.c": '#include "data/price.h"\n' + kernel("PRICE")})
    (project.path / "data").unlink()
    project.commit({"data/price.h": "#define PRICE 7\n"})
    assert costs(project.diff("HEAD~1", "--suite", "data/price.h")) == (7, 7)
    assert (outside / "price.h").read_text() == "#define PRICE 1\n"


def test_a_suite_may_lie_in_a_submodule(tmp_path):
    library = Project(tmp_path, "library").commit({"a.h": "#define A 1\n", "b.h": "#define B 10\n"})
    project = Project(tmp_path).start({
        "kernel.c": '#include "lib/a.h"\n#include "lib/b.h"\n' + kernel("A + B")})
    project.git("submodule", "add", library.path.as_uri(), "lib")
    project.commit().write({"lib/a.h": "#define A 2\n", "lib/b.h": "#define B 20\n"})
    assert costs(project.diff("main", "--suite", "lib/a.h", code=1)) == (12, 22)


def test_the_working_tree_is_compared_with_itself_under_other_flags(tmp_path):
    bench = BENCH.replace("tare_clobber(); }", "tare_clobber(); }\n    int out = cost();\n"
                          "    tare_output(state, &out, sizeof out);")
    project = Project(tmp_path).start().write({"kernel.c": kernel("PRICE"), "bench.c": bench})
    done = project.diff("--old-env", "MORE=-DPRICE=100", "--new-env", "MORE=-O3 -DPRICE=50",
                        build=COMPILE + " $MORE", layouts=4, code=None)
    assert costs(done) == (100, 50) and "output changed" in done.stderr
    assert [done.result[side]["label"] for side in ("old", "new")] == [
        "the working tree (MORE=-DPRICE=100)", "the working tree (MORE=-O3 -DPRICE=50)"]
    old, new = contexts(done)
    assert old["flags"].startswith("unoptimised ") and new["flags"].startswith("-O3 ")
    assert "-DPRICE=50" in new["flags"] and differences(done) == {"flags", "build_env"}


def test_one_commit_is_compared_across_compilers(tmp_path):
    need("gcc", "clang")
    if SANITIZE:
        pytest.skip("two compilers' sanitizers can't share a program")
    project = Project(tmp_path).start({
        "kernel.c": "#ifndef __clang__\n#define __clang__ 2\n#endif\n" + kernel("__clang__")})
    done = project.diff("HEAD", "HEAD", "--new-env", "CC=clang", env={"CC": "gcc"}, layouts=2)
    assert costs(done) == (2, 1) and done.result["new"]["label"] == "HEAD (CC=clang)"
    assert [context["compiler"].split()[0] for context in contexts(done)] == ["gcc", "clang"]
    assert {context["commit"] for context in contexts(done)} == {project.git("rev-parse", "HEAD")}
    assert "compiler" in differences(done) and "same compilers" not in done.stderr


def test_an_option_is_compared_on_and_off_and_a_librarys_flags_are_recorded(tmp_path):
    need("cmake", "make")
    project = Project(tmp_path)
    project.cache = tmp_path / "cache"
    project.start({"kernel.c": kernel("PRICE"), "CMakeLists.txt": CMAKE + """
        target_compile_definitions(kernel PRIVATE PRICE=$<IF:$<BOOL:${FAST}>,50,100>)
        add_library(unused STATIC kernel.c)
        target_compile_definitions(unused PRIVATE PRICE=7)"""})
    done = project.diff("HEAD", "HEAD", "--new-configure=-DFAST=ON", build=None)
    assert costs(done) == (100, 50) and done.result["new"]["label"] == "HEAD (-DFAST=ON)"
    new = contexts(done)[1]
    assert new["flags_of"] == "whole build" and new["configure"] == "-DFAST=ON"
    assert new["build_type"] == "Release"
    assert "-DPRICE=50" in new["flags"] and "-DPRICE=7" not in new["flags"]
    assert FLAGS[0] not in new["flags"]


def test_a_variable_that_the_build_ignores_is_pointed_out(tmp_path):
    done = Project(tmp_path).start().diff("--new-env", "CFLAGS=-O3")
    assert "both sides were built with the same compilers and flags" in done.stderr


def test_a_plain_run_names_a_commit_only_if_that_may_have_made_it(tmp_path):
    project = Project(tmp_path).commit({"README": "one", ".gitignore": "bench\n"})
    other = Project(tmp_path, "other").commit({"README": "another project"})
    program = build(project.path, "#include <tare.h>\nBENCHMARK(a) { TARE_LOOP(state) {} }\n")
    project.commit()

    def origin(program, folder):
        context = measure(program, "--dry-run", cwd=folder, env=GIT_ENV)["context"]
        assert context["flags_of"] == "benchmark files"
        return {key: context[key] for key in ("commit", "folder_commit") if key in context}

    assert origin(program, other.path) == {"commit": project.git("rev-parse", "HEAD")}
    assert origin(shutil.copy(program, other.path), other.path) == {
        "folder_commit": other.git("rev-parse", "HEAD")}
    project.commit({"README": "two"})
    os.utime(program, (1e9, 1e9))
    assert origin(program, project.path) == {"folder_commit": project.git("rev-parse", "HEAD")}


def test_a_suite_with_its_own_build_file_is_run_from_its_folder(tmp_path):
    need("cmake")
    project = Project(tmp_path).commit({"kernel.c": kernel(100)}).commit({"kernel.c": kernel(50)})
    project.write({"own/bench.c": BENCH,
                   "own/CMakeLists.txt": CMAKE.replace("kernel.c", "../kernel.c")})
    refused = project.diff("HEAD~1", "HEAD", "--suite", "own", build=None, code=2)
    assert "for own, run tare in that folder, with --suite ." in refused.stderr
    done = project.diff("HEAD~1", "HEAD", "--suite", ".", build=None, folder="own")
    assert costs(done) == (100, 50)
