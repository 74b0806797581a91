/* Runs git on the repository that is being copied, so that it writes nothing there. */
#include "tool/sides/copying.h"

#include "base/memory.h"
#include "os/child.h"
#include "tool/sides/tree.h"

bool tr_git_list(struct copying *copying, const char *folder, const char *const *settings,
                 const char *const *words, struct strings *entries)
{
    return tr_child_list(&(struct command){words, folder, settings, copying->log}, NULL, entries) ||
           TR_FAIL_WITH_LOG(copying->error, copying->log, "git can't list the files");
}

char *tr_git_dir(struct copying *copying, const char *checkout)
{
    char *git_dir = tr_git(checkout, TR_WORDS("git", "rev-parse", "--absolute-git-dir"));

    if (!git_dir && !tr_git_distrusts(checkout, copying->error))
        tr_error_set(copying->error, "git can't read %s, and says: %s", checkout,
                     copying->error->text);
    return git_dir;
}

char *tr_git_common_dir(const struct module *part, const char *git_dir)
{
    char *common = tr_git(part->target, TR_WORDS("git", "--git-dir", git_dir, "--work-tree=.",
                                                 "rev-parse", "--git-common-dir"));

    return common ? common : tr_copy(git_dir);
}

char *tr_own_objects(struct copying *copying, const struct module *part, struct strings *settings)
{
    TR_AUTOFREE char *objects = tr_format("%s/%zu", copying->scratch, copying->object_folders++);

    tr_strings_add_all(settings, TR_WORDS(TR_WITHOUT_GIT));
    tr_strings_addf(settings, "GIT_OBJECT_DIRECTORY=%s", objects);
    return tr_make_folder(part->target, copying->error) && tr_make_folder(objects, copying->error)
               ? tr_copy(objects)
               : NULL;
}

bool tr_borrow_objects(struct copying *copying, const struct module *part, const char *git_dir,
                       const char *own)
{
    TR_AUTOFREE char *common = tr_git_common_dir(part, git_dir);
    TR_AUTOFREE char *objects = tr_path(common, "objects");
    TR_AUTOFREE char *info = tr_path(own, "info"), *alternates = tr_path(info, "alternates");

    return tr_make_folder(info, copying->error) &&
           tr_write_file(alternates, objects, 0644, copying->error);
}
