"""`tare diff` never measures a stale build, and keeps its copies private."""
import os
import stat

import pytest
from harness import need, run, tare
from projects import CMAKE, COMPILE, FLAGS, GIT_ENV, QUICK, Project, costs, kernel


@pytest.fixture(autouse=True)
def with_ccache(monkeypatch):
    monkeypatch.delenv("CCACHE_DISABLE", raising=False)


@pytest.fixture
def outside(tmp_path):
    (tmp_path / "out side").mkdir()
    return tmp_path / "out side"


def old_cost(done):
    [row] = [row for row in done.result["cases"] if row["metric"] == "user.cost"]
    return row["old"]


def follows(project, edit, **options):
    """The measured cost follows `edit`."""
    edit(100)
    assert old_cost(project.diff("main", **options)) == 100
    edit(200)
    assert old_cost(project.diff("main", **options)) == 200


def test_an_outside_source_that_only_a_script_names(tmp_path, outside):
    script = tmp_path / "build.sh"
    script.write_text(COMPILE.replace("kernel.c", '"$(dirname "$0")/out side/kernel.c"'))
    follows(Project(tmp_path).start(), lambda cost: (outside / "kernel.c").write_text(kernel(cost)),
            build=f"sh {script}")


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_a_system_header_though_the_build_lists_its_own_headers(tmp_path, outside, compiler):
    need(compiler)
    project = Project(tmp_path).start({"kernel.c": "#include <price.h>\n" + kernel("PRICE")})
    build = (f"{compiler} {FLAGS[0]} -isystem '{outside}' -MMD -MF own.d -c kernel.c -o kernel.o "
             f"&& grep -q kernel.c own.d && {COMPILE.replace('kernel.c', 'kernel.o')}")
    follows(project, lambda cost: (outside / "price.h").write_text(f"#define PRICE {cost}\n"),
            build=build)


@pytest.mark.parametrize("linker", ["bfd", "lld"])
def test_an_archive_that_the_linker_finds(tmp_path, outside, linker):
    need(f"ld.{linker}")

    def edit(cost):
        run("cc", FLAGS[0], "-c", "-xc", "-", "-o", "k.o", input=kernel(cost), cwd=outside)
        run("ar", "rc", "libk.a", "k.o", cwd=outside)

    follows(Project(tmp_path).start(), edit,
            build=COMPILE.replace("kernel.c", f"-fuse-ld={linker} -L'{outside}' -lk"))


def test_a_file_that_cmake_includes(tmp_path, outside):
    need("cmake", "make")
    project = Project(tmp_path)
    project.cache = tmp_path / "cache"
    project.start({"CMakeLists.txt": CMAKE + f'include("{outside}/price.cmake")\n',
                   "kernel.c": kernel("PRICE")})
    follows(project, lambda cost: (outside / "price.cmake").write_text(
        f"target_compile_definitions(kernel PRIVATE PRICE={cost})"), build=None)


def test_flags_from_pkg_config(tmp_path, outside):
    need("pkg-config")
    follows(Project(tmp_path).start({"kernel.c": kernel("PRICE")}),
            lambda cost: (outside / "price.pc").write_text(
                f"Name: price\nDescription:\nVersion: 1\nCflags: -DPRICE={cost}\n"),
            build=COMPILE + " $(pkg-config --cflags price)", env={"PKG_CONFIG_PATH": outside})


def test_a_script_in_the_home_folder(tmp_path, outside):
    follows(Project(tmp_path).start({"kernel.c": kernel("PRICE")}),
            lambda cost: (outside / "build.sh").write_text(f"{COMPILE} -DPRICE={cost}"),
            build="sh ~/build.sh", env={"HOME": outside})


def test_a_variable_that_a_makefile_names(tmp_path):
    need("make")
    env = {}
    project = Project(tmp_path).start({
        "kernel.c": kernel("PRICE"),
        "Makefile": f"bench:\n\t{COMPILE.replace('$CC', '$(CC)')} -DPRICE=$(AMOUNT)\n"})
    follows(project, lambda cost: env.update(AMOUNT=cost), build="make", env=env)


def test_a_header_that_is_installed_ahead_of_another(tmp_path, outside):
    project = Project(tmp_path).start({"kernel.c": "#include <price.h>\n" + kernel("PRICE")})
    for name in "100", "200":
        (outside / name).mkdir()
    follows(project, lambda cost: (outside / f"{cost}/price.h").write_text(f"#define PRICE {cost}"),
            build=f"{COMPILE} -isystem '{outside}/200' -isystem '{outside}/100'")


def test_a_generator_that_is_upgraded(tmp_path, outside):
    def edit(cost):
        (outside / "generate").write_text(f"#!/bin/sh\necho '#define PRICE {cost}' >price.h\n")
        (outside / "generate").chmod(0o755)

    follows(Project(tmp_path).start({"kernel.c": '#include "price.h"\n' + kernel("PRICE")}), edit,
            build=f"generate && {COMPILE}", env={"PATH": f"{outside}:{os.environ['PATH']}"})


def test_what_cmake_fetches_builds_apart_or_generates_unasked(tmp_path):
    need("cmake", "make")
    dependency = Project(tmp_path, "dependency").commit({"fetched.h": "#define FETCHED 1\n"})
    project = Project(tmp_path)
    project.cache = tmp_path / "cache"
    generator = '#include <stdio.h>\nint main(void) { puts("#define MADE NUMBER"); }\n'
    project.start({
        "generator.c": generator.replace("NUMBER", "10"),
        "inner/inner.c": "int inner(void) { return 100; }\n",
        "inner/CMakeLists.txt": "cmake_minimum_required(VERSION 3.14)\nproject(inner C)\n"
                                "add_library(inner STATIC inner.c)\n",
        "kernel.c": '#include "fetched.h"\n#include "made.h"\nint inner(void);\n'
                    + kernel("FETCHED + MADE + inner()"),
        "CMakeLists.txt": CMAKE + f"""
            include(ExternalProject)
            include(FetchContent)
            FetchContent_Declare(fetched GIT_REPOSITORY {dependency.path} GIT_TAG main)
            FetchContent_MakeAvailable(fetched)
            ExternalProject_Add(inner SOURCE_DIR ${{CMAKE_SOURCE_DIR}}/inner BINARY_DIR inner
                                INSTALL_COMMAND "")
            add_executable(generator generator.c)
            add_custom_command(OUTPUT made.h COMMAND generator >made.h)
            target_sources(kernel PRIVATE made.h)
            target_include_directories(kernel PRIVATE ${{CMAKE_BINARY_DIR}} ${{fetched_SOURCE_DIR}})
            add_dependencies(bench inner)
            target_link_libraries(bench ${{CMAKE_BINARY_DIR}}/inner/libinner.a)"""})
    assert costs(project.diff("main", build=None)) == (111, 111)
    dependency.commit({"fetched.h": "#define FETCHED 2\n"})
    project.write({"generator.c": generator.replace("NUMBER", "30"),
                   "inner/inner.c": "int inner(void) { return 400; }\n"})
    assert costs(project.diff("main", build=None, code=1)) == (112, 432)


def test_a_build_that_first_fills_a_folder_of_downloads_is_compared(tmp_path, outside):
    project = Project(tmp_path).start({"kernel.c": "#include <price.h>\n" + kernel("PRICE")})
    fetch = (f"test -e '{outside}/price.h' || "
             f"{{ echo '#define PRICE 7' >own && mv own '{outside}/price.h'; }}")
    assert costs(project.diff("main", build=f"{fetch}; {COMPILE} -I'{outside}'")) == (7, 7)


def test_sides_that_share_an_object_outside_their_copies_are_refused(tmp_path, outside):
    project = Project(tmp_path).start().write({"kernel.c": kernel(900)})
    shared = f"'{outside}/kernel.o'"
    build = f"$CC {FLAGS[0]} -c kernel.c -o {shared} && {COMPILE.replace('kernel.c', shared)}"
    # One at a time, or a side may link an object that is half written.
    build = f"until mkdir '{outside}/lock'; do sleep 0.1; done; {build}; rmdir '{outside}/lock'"
    done = project.diff("main", build=build, layouts=8, code=3)
    assert f"built with {outside}/kernel.o, which has changed since" in done.stderr


def test_a_commit_that_is_built_with_the_working_trees_file_is_pointed_out(tmp_path):
    project = Project(tmp_path).start().write({"kernel.c": kernel(900)})
    done = project.diff("main", build=COMPILE.replace("kernel.c", f"'{project.path}/kernel.c'"))
    assert "main was built with the working tree's kernel.c" in done.stderr


def test_the_cache_is_closed_to_other_users_even_if_it_was_open(tmp_path):
    def modes(*folders):
        return [stat.S_IMODE(folder.stat().st_mode) for folder in folders]

    project = Project(tmp_path).start()
    usual, chosen = tmp_path / "tare", tmp_path / "chosen"
    for folder in (usual, usual / "diff", chosen):
        folder.mkdir()
        folder.chmod(0o755)
    for flags in ([], ["--cache", chosen], ["--cache", tmp_path / "new"]):
        tare("diff", "main", "--build", "false", *QUICK, *flags, cwd=project.path, code=3,
             env={**GIT_ENV, "XDG_CACHE_HOME": tmp_path})
    assert modes(usual, usual / "diff", chosen / "diff", tmp_path / "new") == [0o700] * 4
    assert modes(chosen) == [0o755]
