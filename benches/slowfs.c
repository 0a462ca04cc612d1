/* slowfs SOURCE MOUNTPOINT MICROSECONDS
 *
 * Shows a folder read-only through FUSE, and answers each request that late. Requests overlap, as
 * they do on Lustre. Its bandwidth is that of this machine's memory, so it models latency alone. */
#define FUSE_USE_VERSION 312
#define _GNU_SOURCE
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fuse.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static char source[PATH_MAX];
static useconds_t latency;

/* Waits for one round trip, and gives the real path. It holds until the thread's next call. */
static const char *fetch(const char *path) {
    static _Thread_local char real[2 * PATH_MAX];
    usleep(latency);
    snprintf(real, sizeof real, "%s%s", source, path);
    return real;
}

static int answer(long result) { return result < 0 ? -errno : (int)result; }

static int on_getattr(const char *path, struct stat *out, struct fuse_file_info *file) {
    (void)file;
    return answer(stat(fetch(path), out));
}

static int on_open(const char *path, struct fuse_file_info *file) {
    int descriptor = answer(open(fetch(path), O_RDONLY));
    file->fh = descriptor;
    return descriptor < 0 ? descriptor : 0;
}

static int on_read(const char *path, char *out, size_t size, off_t at, struct fuse_file_info *file) {
    fetch(path);
    return answer(pread(file->fh, out, size, at));
}

static int on_release(const char *path, struct fuse_file_info *file) {
    (void)path;
    return answer(close(file->fh));
}

static int on_readdir(const char *path, void *listing, fuse_fill_dir_t add, off_t at,
                      struct fuse_file_info *file, enum fuse_readdir_flags flags) {
    (void)at, (void)file, (void)flags;
    struct dirent **entries;
    int count = answer(scandir(fetch(path), &entries, NULL, NULL));
    if (count < 0) return count;
    for (int i = 0; i < count; i++) {
        struct stat known = {.st_ino = entries[i]->d_ino, .st_mode = DTTOIF(entries[i]->d_type)};
        add(listing, entries[i]->d_name, &known, 0, 0);
        free(entries[i]);
    }
    free(entries);
    return 0;
}

static void *on_init(struct fuse_conn_info *connection, struct fuse_config *config) {
    config->use_ino = 1;
    connection->max_background = 256;
    fuse_set_feature_flag(connection, FUSE_CAP_PARALLEL_DIROPS);
    return NULL;
}

int main(int count, char **words) {
    if (count != 4 || !realpath(words[1], source)) {
        fputs("usage: slowfs SOURCE MOUNTPOINT MICROSECONDS\n", stderr);
        return 2;
    }
    latency = atoi(words[3]);
    static const struct fuse_operations operations = {
        .init = on_init,
        .getattr = on_getattr,
        .open = on_open,
        .read = on_read,
        .release = on_release,
        .readdir = on_readdir,
    };
    char *options[] = {words[0], "-o", "ro,max_threads=128", words[2]};
    return fuse_main(4, options, &operations, NULL);
}
