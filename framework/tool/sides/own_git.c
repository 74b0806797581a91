/* A copy's repository borrows the user's objects, and has refs and an index of its own. */
#include "tool/sides/own_git.h"

#include "base/memory.h"
#include "os/child.h"
#include "tool/sides/tree.h"

/* Its arguments: the user's repository, the commit, the branch, whether there are changes, and two
 * folders of objects.
 *
 * Changes are staged before objects are borrowed, or git would renew the dates of those it finds.
 * Every file is then assumed unchanged: git need not read it, and --suite leaves a commit clean. */
static const char script[] =
    "set -e\n"
    "from=$1 commit=$2 branch=$3 dirty=$4\n"
    "theirs() { git --git-dir=\"$from\" --work-tree=. -c core.fsmonitor= \"$@\"; }\n"
    "ours() { git --git-dir=.git -c core.fsmonitor= -c core.hooksPath=/dev/null \"$@\"; }\n"
    "common=$(theirs rev-parse --git-common-dir)\n"
    "mkdir -p .git/hooks .git/objects/info .git/refs/heads .git/refs/tags\n"
    "if [ ${#commit} = 64 ]; then\n"
    "    printf '[core]\\nrepositoryformatversion=1\\n[extensions]\\nobjectformat=sha256\\n'\n"
    "fi >.git/config\n"
    "echo \"${branch:+ref: }${branch:-$commit}\" >.git/HEAD\n"
    "if [ -n \"$dirty\" ]; then\n"
    "    GIT_OBJECT_DIRECTORY=$PWD/.git/objects GIT_ALTERNATE_OBJECT_DIRECTORIES=$5 \\\n"
    "        theirs ls-files -zs >.git/listing\n"
    "    ours update-index -z --index-info <.git/listing\n"
    "    ours update-index -q --unmerged --ignore-submodules --refresh || :\n"
    "    ours diff-files -z --name-only --ignore-submodules=dirty >.git/listing\n"
    "    ours update-index -z --remove --stdin <.git/listing || :\n"
    "fi\n"
    "printf '%s\\n' \"$common/objects\" \"$6\" >.git/objects/info/alternates\n"
    "[ ! -f \"$common/shallow\" ] || cp \"$common/shallow\" .git\n"
    "theirs for-each-ref --format='%(objectname) %(refname)' refs/heads refs/remotes refs/tags \\\n"
    "    >.git/packed-refs\n"
    "[ -n \"$dirty\" ] || ours read-tree \"$commit\"\n"
    "ours ls-files -z >.git/listing\n"
    "ours update-index -z --assume-unchanged --stdin <.git/listing || :\n";

static bool write_one(const struct checkout *checkout, const char *folder, struct error *error)
{
    TR_AUTOFREE char *target = tr_format("%s/tree/%s", folder, checkout->name);
    TR_AUTOFREE char *log = tr_path(folder, "git.log");
    /* Quoted, as the variable is a list. */
    TR_AUTOFREE char *plain = tr_replaced(checkout->objects, "\\", "\\\\");
    TR_AUTOFREE char *escaped = tr_replaced(plain, "\"", "\\\"");
    TR_AUTOFREE char *objects = tr_format("\"%s\"", escaped);
    struct command command = {TR_WORDS("sh", "-c", script, "sh", checkout->git_dir,
                                       checkout->commit, checkout->branch ? checkout->branch : "",
                                       checkout->dirty ? "yes" : "", objects, checkout->fetched),
                              target, TR_WORDS(TR_WITHOUT_GIT, "GIT_OPTIONAL_LOCKS=0"), log};

    return !tr_exists(target, "") || tr_child_run(&command, NULL) ||
           TR_FAIL_WITH_LOG(error, log, "git can't give the copy its history");
}

bool tr_own_git_write(const struct snapshot *snapshot, const char *folder, struct error *error)
{
    bool ok = true;

    for (size_t i = 0; ok && i < snapshot->checkout_count; i++)
        ok = write_one(&snapshot->checkouts[i], folder, error);
    return ok;
}
