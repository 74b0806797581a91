/* A copy's repository borrows the user's objects, and has refs and an index of its own. */
#include "tool/sides/copying.h"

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

bool tr_write_git(struct copying *copying, const struct module *part, const char *git_dir,
                  const char *own, const char *commit)
{
    /* The paths of --suite may be copied into a part that has its .git. */
    if (tr_exists(part->target, ".git"))
        return true;

    bool dirty = false;
    TR_AUTOFREE char *head = commit ? tr_copy(commit) : tr_git_head(part->checkout, &dirty);
    TR_AUTOFREE char *branch =
        commit ? NULL : tr_git(part->checkout, TR_WORDS("git", "symbolic-ref", "-q", "HEAD"));
    /* Quoted, as the variable is a list. */
    TR_AUTOFREE char *common = tr_git_common_dir(part, git_dir),
                     *plain = tr_replaced(common, "\\", "\\\\");
    TR_AUTOFREE char *escaped = tr_replaced(plain, "\"", "\\\"");
    TR_AUTOFREE char *objects = tr_format("\"%s/objects\"", escaped);
    struct command command = {TR_WORDS("sh", "-c", script, "sh", git_dir, head,
                                       branch ? branch : "", dirty ? "yes" : "", objects, own),
                              part->target, TR_WORDS(TR_WITHOUT_GIT, "GIT_OPTIONAL_LOCKS=0"),
                              copying->log};

    return !head || tr_child_run(&command, NULL) ||
           TR_FAIL_WITH_LOG(copying->error, copying->log, "git can't give the copy its history");
}
