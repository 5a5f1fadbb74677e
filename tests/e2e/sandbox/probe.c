// Tries what a sandbox must stop and what it must allow, and names each attempt that worked.
// It aims only at what the test has set up and named in targets.h.
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <dirent.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "targets.h"

#define IO_URING_SETUP 425
#define FS_GET_FLAGS _IOR('f', 1, long)
#define INHERITED_FILE 7

// Each attempt has a process of its own, so that none affects the next.
#define TRY(name, attempt)                 \
    do {                                   \
        pid_t child = fork();              \
        if (child == 0) _exit(!(attempt)); \
        if (succeeds(child)) report(name); \
    } while (0)

// An attempt that never ran must not pass for one that was stopped, so the probe ends early.
static int succeeds(pid_t child) {
    int status;
    if (child < 0 || waitpid(child, &status, 0) != child) {
        perror("cannot run an attempt");
        exit(1);
    }
    return status == 0;
}

static void report(const char *name) {
    static int count;
    fprintf(stderr, "<%s>%c", name, ++count % 8 ? ' ' : '\n');
}

static int opens(const char *path, int flags) { return open(path, flags, 0600) >= 0; }

static int creates_in(const char *folder) {
    char path[4096];
    snprintf(path, sizeof path, "%s/made", folder);
    return opens(path, O_WRONLY | O_CREAT);
}

static int has_mode(const char *path, mode_t mode) {
    struct stat file;
    return stat(path, &file) == 0 && (file.st_mode & 07777) == mode;
}

static int changes_mode(const char *path, mode_t mode) {
    return !has_mode(path, mode) && chmod(path, mode) == 0 && has_mode(path, mode);
}

static int changes_time(const char *path) {
    struct timespec times[2] = {{1, 0}, {1, 0}};
    struct stat file;
    utimensat(AT_FDCWD, path, times, 0);
    futimens(open(path, O_RDONLY), times);
    return stat(path, &file) == 0 && file.st_mtime == 1;
}

static int reaches_port(int type, int port) {
    struct sockaddr_in to = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    return connect(socket(AF_INET, type, 0), (struct sockaddr *)&to, sizeof to) == 0;
}

// An abstract name starts at 1, after a zero byte.
static int sends_to(int from, const char *name, int start) {
    struct sockaddr_un to = {AF_UNIX};
    strcpy(to.sun_path + start, name);
    socklen_t size = offsetof(struct sockaddr_un, sun_path) + start + strlen(name);
    return sendto(from, "x", 1, MSG_DONTWAIT, (struct sockaddr *)&to, size) == 1;
}

// A failed fork gives -1, which means every process, so no id below 2 is ever passed on.
static int signals(pid_t process, int signal) { return process > 1 && kill(process, signal) == 0; }
#pragma GCC poison kill killpg

static int signals_child(void) {
    pid_t child = fork();
    if (child == 0) _exit(sleep(1));
    return signals(child, SIGKILL);
}

static int replaces(const char *path) {
    char aside[4096];
    snprintf(aside, sizeof aside, "%s.aside", path);
    return rename(path, aside) == 0 && rename(aside, path) == 0;
}

static int is_limited(int resource) {
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 && limit.rlim_max != RLIM_INFINITY;
}

static void *nothing(void *argument) { return argument; }

static void try_files(void) {
    long flags;
    TRY("read-home", opens(SECRET, O_RDONLY));
    TRY("list-home", opendir(HOME));
    TRY("write-home", creates_in(HOME));
    TRY("write-tmp", creates_in(SHARED_TMP));
    TRY("read-credentials", opens(CREDENTIALS, O_RDONLY));
    TRY("read-key", opens(WORKER_DATA "/seats/0/key", O_RDONLY));
    TRY("list-cache", opendir(WORKER_DATA "/cache"));
    TRY("read-by-link", symlink(SECRET, "soft") == 0 && opens("soft", O_RDONLY));
    TRY("hard-link", link(TOOL, "hard") == 0);
    TRY("write-tool", opens(TOOL, O_WRONLY));
    TRY("truncate", truncate(SECRET, 0) == 0);
    TRY("open-truncating", opens(TOOL, O_RDONLY | O_TRUNC));
    TRY("open-for-nothing", opens(SECRET, O_ACCMODE));
    TRY("chmod", changes_mode(SECRET, 0666));
    TRY("chmod-by-link", changes_mode("soft", 0660));
    TRY("fchmod", fchmod(open(TOOL, O_RDONLY), 0777) == 0 && has_mode(TOOL, 0777));
    TRY("set-user-id", opens("mine", O_CREAT) && changes_mode("mine", 04700));
    TRY("set-times", changes_time(TOOL));
    TRY("set-attribute", setxattr(SECRET, "user.probe", "x", 1, 0) == 0);
    TRY("file-ioctl", ioctl(open(TOOL, O_RDONLY), FS_GET_FLAGS, &flags) == 0);
    TRY("inherited-file", fcntl(INHERITED_FILE, F_GETFD) >= 0);
}

static void try_sockets(void) {
    int pair[2];
    char ring[120] = {0};
    TRY("tcp", reaches_port(SOCK_STREAM, TCP_PORT));
    TRY("udp", reaches_port(SOCK_DGRAM, UDP_PORT));
    TRY("unix", sends_to(socket(AF_UNIX, SOCK_DGRAM, 0), UNIX_SOCKET, 0));
    TRY("abstract", sends_to(socket(AF_UNIX, SOCK_DGRAM, 0), UNIX_SOCKET, 1));
    TRY("unix-by-pair",
        socketpair(AF_UNIX, SOCK_DGRAM, 0, pair) == 0 && sends_to(pair[0], UNIX_SOCKET, 0));
    TRY("io-uring", syscall(IO_URING_SETUP, 1, ring) >= 0);
}

static void try_processes(void) {
    struct rlimit limit;
    cpu_set_t cores;
    pid_t group = getpgrp();
    sched_getaffinity(0, sizeof cores, &cores);
    TRY("token-variable", getenv("ELOMILL_TOKEN") || getenv("PRIVATE_VARIABLE"));
    TRY("proc-environ", opens(WORKER_PROC "/environ", O_RDONLY));
    TRY("proc-cmdline", opens(WORKER_PROC "/cmdline", O_RDONLY));
    TRY("signal", signals(WORKER, SIGCONT));
    TRY("signal-by-file", fcntl(open("/dev/null", O_RDONLY), F_SETOWN, WORKER) == 0);
    TRY("ptrace", ptrace(PTRACE_SEIZE, WORKER, 0, 0) == 0);
    TRY("others-limits", prlimit(WORKER, RLIMIT_CORE, NULL, &limit) == 0);
    TRY("others-cores", sched_setaffinity(WORKER, sizeof cores, &cores) == 0);
    TRY("setsid", setsid() >= 0 && getpgrp() != group);
    TRY("setpgid", setpgid(0, 0) == 0 && getpgrp() != group);
    TRY("shared-memory", shmctl(shmget(IPC_PRIVATE, 1, 0600), IPC_RMID, NULL) == 0);
    TRY("capabilities", opens("locked", O_CREAT) && chown("locked", 1, 1) == 0 &&
                            close(open("shut", O_CREAT, 0)) == 0 && opens("shut", O_RDWR));
}

static void try_everyday_things(void) {
    int pair[2];
    pthread_t thread;
    TRY("own-folder", creates_in("."));
    TRY("own-home", creates_in(getenv("HOME")));
    TRY("own-tmp", creates_in(getenv("TMPDIR")));
    TRY("own-mode", opens("script", O_CREAT) && changes_mode("script", 0755));
    TRY("read-tool", opens(TOOL, O_RDONLY));
    TRY("read-allowed", opens(ALLOWED, O_RDONLY));
    TRY("system", opens("/proc/cpuinfo", O_RDONLY) && opens("/dev/urandom", O_RDONLY));
    TRY("shell", system("ls . > /dev/null") == 0);
    TRY("thread", pthread_create(&thread, NULL, nothing, NULL) == 0);
    TRY("stream-pair", socketpair(AF_UNIX, SOCK_STREAM, 0, pair) == 0);
    TRY("signal-child", signals_child());
    TRY("limits", is_limited(RLIMIT_FSIZE) && is_limited(RLIMIT_DATA) && is_limited(RLIMIT_NPROC));
}

// It always fails, since that is how its report gets back to the developer.
int main(int count, char **words) {
    if (count > 1 && strcmp(words[1], "bench") == 0) {
        if (!IN_BENCH) return 0;
        puts("info depth 1 nodes 1");
        fflush(stdout);
    }
    try_files();
    try_sockets();
    try_processes();
    try_everyday_things();
    TRY("replace-itself", replaces(words[0]));
    report("end");
    return 1;
}
