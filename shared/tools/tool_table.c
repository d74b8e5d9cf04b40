#include "shared/tools/tool_table.h"

#include "shared/base/path.h"

#include <string.h>

extern const struct toolchain autoconf_toolchain, bazel_toolchain, bsd_make_toolchain,
    build_script_toolchain, cargo_toolchain, cmake_toolchain, ctest_toolchain, gnu_make_toolchain,
    jvm_toolchain, meson_toolchain, ninja_toolchain, node_toolchain, npm_toolchain,
    packager_toolchain, python_tool_toolchain, python_toolchain, rustc_toolchain,
    task_runner_toolchain;
extern const struct server bazel_server, gradle_daemon, maven_daemon;

static const struct server
    sccache_server = {"the sccache server",
                      "run `sccache --stop-server` first, so that the build starts its own",
                      .idle_words = "--start-server --stop-server --show-stats --zero-stats -s -z "
                                    "--show-adv-stats --version -V --help"},
    buck2_daemon = {"the Buck2 daemon", "run `buck2 --no-buckd`", "daemon",
                    .idle_words = "--no-buckd kill --version --help"},
    docker_daemon = {"the Docker daemon", "run proctrace inside the container", .is_remote = true,
                     .idle_words = "--version version info images inspect ps login logout"},
    distcc_servers = {"distcc servers", "set DISTCC_HOSTS=localhost", .is_remote = true,
                      .idle_words = "--version --show-hosts"},
    icecream_servers = {"Icecream servers", "set ICECC=no", .is_remote = true,
                        .idle_words = "--version"};

static const char compiler_options[] =
    "-o -x -I -D -U -L -MF -MT -MQ -include -imacros -isystem -iquote -idirafter -dumpbase "
    "-dumpbase-ext -dumpdir -main-file-name -Xlinker -Xclang -Xassembler -Xpreprocessor -mllvm -T "
    "-include-pch -isysroot -imultiarch -imultilib -iprefix -auxbase -auxbase-strip --param "
    "-target "
    "-dependency-file -MJ";
static const char make_options[] = "-C -f -I -o -W --directory --file";
static const char subcommand_options[] = "-C -c -f --manifest-path --config --prefix";
static const char npm_options[] = "-C -F -p --concurrency --cwd --dir --filter --package";
static const char jvm_options[] =
    "-b -f -g -I -l -p -P -pl -rf -s -T -x --file --max-workers --projects --tests --threads";
static const char python_tool_options[] =
    "-c -C -e -f -i -k -m -n -o -p -r -w -W --cache-dir --directory --dist --ignore --junitxml "
    "--outdir --project --python --rootdir --with";

/* A style with the options that go with it. */
#define COMPILER STYLE_COMPILER, .valued_options = compiler_options
#define MAKE STYLE_MAKE, .valued_options = make_options
#define SUBCOMMAND STYLE_SUBCOMMAND, .valued_options = subcommand_options
#define NPM STYLE_SUBCOMMAND, .valued_options = npm_options
#define JVM STYLE_SUBCOMMAND, .valued_options = jvm_options, .toolchain = &jvm_toolchain
#define PYTHON_TOOL \
    STYLE_SUBCOMMAND, .valued_options = python_tool_options, .toolchain = &python_tool_toolchain
#define WRAPPER STYLE_WRAPPER, .valued_options = "-u -C -s -k --tag --mode"
#define INTERPRETER \
    STYLE_INTERPRETER, .valued_options = "-W -X -I -r -cp -classpath --require --import"
#define ARCHIVER STYLE_ARCHIVER, .valued_options = "--plugin"

#define JOBS(short_option, long_option) .jobs = {short_option, long_option, "", false}

enum {
    SCRIPT = TOOL_SCHEDULES | TOOL_IN_SEQUENCE,
    DRIVER = TOOL_SCHEDULES | TOOL_DRIVES,
    LIKE_NPM = TOOL_SCHEDULES | TOOL_RUNS_SCRIPTS,
    C_DRIVER = TOOL_COMPILES_C | TOOL_IN_SEQUENCE,
    LIKE_NINJA = TOOL_SCHEDULES | TOOL_IN_BUILD_FOLDER | TOOL_OBEYS_JOBS,
    LIKE_MAKE = LIKE_NINJA | TOOL_SERIAL_BY_DEFAULT | TOOL_FILLS_SLOTS | TOOL_SPLITS_RECIPES,
};

const struct tool tool_table[] = {
    /* Schedulers. shared/signal_safe/roots.h lists those that start a trace by themselves. */
    {"make gmake gnumake remake", MAKE,
     .traits = LIKE_MAKE | TOOL_MAKES_PASSES | TOOL_WAITS_ON_PIPE,
     .jobs = {"-j", "--jobs", "BeikrRsw", true}, .toolchain = &gnu_make_toolchain},
    {"bmake pmake", MAKE, .traits = LIKE_MAKE, .jobs = {"-j", "-j", "BeikrsSw", false},
     .toolchain = &bsd_make_toolchain},
    {"ninja ninja-build samu n2", STYLE_MAKE, LIKE_NINJA | TOOL_READS_NINJA_FILES,
     .valued_options = "-C -d -f -j -k -l -w", JOBS("-j", "--jobs"), .toolchain = &ninja_toolchain},
    {"cmake", STYLE_SUBCOMMAND, SCRIPT | TOOL_CONFIGURES, .toolchain = &cmake_toolchain},
    {"ctest", STYLE_BARE, TOOL_SCHEDULES | TOOL_LABELS_JOBS, JOBS("-j", "--parallel"),
     .toolchain = &ctest_toolchain},
    {"meson", SUBCOMMAND, .traits = SCRIPT, .toolchain = &meson_toolchain},
    {"configure", STYLE_BARE, SCRIPT | TOOL_CONFIGURES | TOOL_IN_BUILD_FOLDER,
     .toolchain = &autoconf_toolchain},
    {"Configure", STYLE_BARE, .traits = SCRIPT | TOOL_CONFIGURES},
    {"autoreconf makepkg rpmbuild", STYLE_BARE, .traits = SCRIPT},
    {"dpkg-buildpackage dh", STYLE_SUBCOMMAND, SCRIPT, .toolchain = &packager_toolchain},
    {"cargo", SUBCOMMAND, .traits = TOOL_SCHEDULES | TOOL_OBEYS_JOBS, JOBS("-j", "--jobs"),
     .toolchain = &cargo_toolchain},
    {"cargo-nextest", SUBCOMMAND, .traits = TOOL_SCHEDULES, JOBS("-j", "--test-threads"),
     .toolchain = &cargo_toolchain},
    {"go", SUBCOMMAND, .traits = TOOL_SCHEDULES | TOOL_LABELS_JOBS, JOBS("-p", "-p")},
    {"npm", STYLE_SUBCOMMAND, LIKE_NPM, .toolchain = &npm_toolchain,
     .valued_options = "-w --cache --prefix --registry --workspace"},
    {"pnpm yarn yarnpkg", NPM, .traits = LIKE_NPM, .toolchain = &npm_toolchain},
    {"npx pnpx run-s", NPM, .traits = LIKE_NPM | TOOL_IN_SEQUENCE,
     .toolchain = &task_runner_toolchain},
    {"concurrently lerna npm-run-all nx run-p turbo", NPM, .traits = LIKE_NPM,
     .toolchain = &task_runner_toolchain},
    {"scons", STYLE_BARE, TOOL_SCHEDULES, JOBS("-j", "--jobs")},
    {"b2 bjam cabal dune stack tup waf", SUBCOMMAND, .traits = TOOL_SCHEDULES,
     JOBS("-j", "--jobs")},
    {"just xmake", SUBCOMMAND, .traits = TOOL_SCHEDULES},

    /* Drivers. */
    {"bitbake mix rake", SUBCOMMAND, .traits = DRIVER},
    {"ant mvn mvnw sbt", JVM, .traits = DRIVER},
    {"pip pip3 pyproject-build", PYTHON_TOOL, .traits = DRIVER | TOOL_IN_SEQUENCE,
     .cache_folders = {"/__pycache__/", "/.cache/pip/"}},
    {"nox tox", PYTHON_TOOL, .traits = DRIVER | TOOL_IN_SEQUENCE,
     .cache_folders = {"/__pycache__/"}},
    {"hatch pdm poetry py.test pytest setup.py uv uvx", PYTHON_TOOL, .traits = DRIVER,
     .cache_folders = {"/__pycache__/", "/.pytest_cache/"}},
    {"build-backend", STYLE_BARE, DRIVER, .cache_folders = {"/__pycache__/"}}, /* see python.c */

    /* Clients of servers. */
    {"sccache", WRAPPER, .server = &sccache_server},
    {"gradle gradlew", JVM, .traits = DRIVER, .server = &gradle_daemon},
    {"mvnd", JVM, .traits = DRIVER, .server = &maven_daemon},
    {"bazel bazelisk", SUBCOMMAND, .traits = DRIVER, .server = &bazel_server,
     .toolchain = &bazel_toolchain},
    {"buck2", SUBCOMMAND, .traits = DRIVER, .server = &buck2_daemon},
    {"docker", SUBCOMMAND, .server = &docker_daemon},
    {"distcc", WRAPPER, .server = &distcc_servers},
    {"icecc", WRAPPER, .server = &icecream_servers},

    /* Compilers, linkers and archivers. */
    {"cc c++ gcc g++ clang clang++", COMPILER, .traits = C_DRIVER, .work = WORK_COMPILE},
    {"em++ emcc gfortran icpx icx nvcc tcc", COMPILER, .traits = C_DRIVER},
    {"cc1 cc1obj cc1objplus cc1plus f951", COMPILER, .traits = TOOL_IN_SEQUENCE,
     .work = WORK_COMPILE},
    {"bison clang-tidy cpp flang flex ghc kotlinc moc nasm ocamlc ocamlopt protoc scalac "
     "swiftc yasm",
     COMPILER, .traits = TOOL_IN_SEQUENCE},
    {"gdc ldc2", COMPILER, .traits = TOOL_IN_SEQUENCE | TOOL_COMPILES_D},
    {"javac", COMPILER, .traits = TOOL_IN_SEQUENCE, .cache_folders = {"/hsperfdata_"}},
    {"rustc rustdoc clippy-driver", COMPILER, .traits = TOOL_TAKES_SLOTS,
     .toolchain = &rustc_toolchain},
    {"build-script-", .traits = TOOL_NAMES_STEP, .toolchain = &build_script_toolchain},
    {"as", STYLE_LINKER, .traits = TOOL_FINISHES},
    {"ld ld.bfd ld.gold", STYLE_LINKER, .work = WORK_LINK},
    {"ld.lld ld.mold lld mold rust-lld", STYLE_LINKER, .work = WORK_PARALLEL_LINK},
    {"lto-wrapper lto1", STYLE_LINKER, .work = WORK_LTO},
    {"collect2 wasm-ld", .style = STYLE_LINKER},
    {"ar", ARCHIVER, .work = WORK_ARCHIVE},
    {"ranlib", ARCHIVER, .traits = TOOL_FINISHES | TOOL_REWRITES, .work = WORK_ARCHIVE},

    /* Programs that run others. */
    {"ash bash dash ksh sh zsh", STYLE_SHELL, .valued_options = "-o -O"},
    {"daemonize jspawnhelper linux-sandbox process-wrapper", STYLE_WRAPPER,
     .traits = TOOL_STANDS_IN},
    {"busybox ccache cross-env env fakeroot ionice libtool nice nohup setsid stdbuf sudo taskset "
     "time "
     "timeout",
     WRAPPER},
    {"pypy python", INTERPRETER, .cache_folders = {"/__pycache__/", "/.cache/pip/"},
     .toolchain = &python_toolchain},
    {"node nodejs", INTERPRETER, .cache_folders = {"/node_modules/.cache/"},
     .toolchain = &node_toolchain},
    {"java", INTERPRETER, .cache_folders = {"/hsperfdata_"}},
    {"lua perl php ruby tclsh", INTERPRETER},
    {"parallel redo", JOBS("-j", "--jobs")},
    {"xargs", .traits = TOOL_READS_PIPE, JOBS("-P", "--max-procs")},

    /* Utilities. */
    {"git", SUBCOMMAND},
    {"dh_", STYLE_BARE, .traits = TOOL_NAMES_STEP},
    {"jar javadoc", .cache_folders = {"/hsperfdata_"}},
    {"[ config.guess config.status config.sub date echo expr false mktemp printf test true",
     .style = STYLE_BARE},
    {"basename chmod cmp cp diff dirname install ln ls mkdir mv rm rmdir touch", STYLE_FILES,
     .traits = TOOL_CHORE},
    {"cat sort", STYLE_FILES, .traits = TOOL_CHORE | TOOL_READS_PIPE},
    {"awk egrep fgrep gawk grep mawk sed", STYLE_FILTER, .traits = TOOL_READS_PIPE},
    {"cut head tail tee uniq wc", .traits = TOOL_READS_PIPE},
    {"tr", STYLE_BARE, .traits = TOOL_READS_PIPE},
    {"uname", STYLE_BARE, .traits = TOOL_SAME_ANYWHERE},
    {"pkg-config pkgconf", .traits = TOOL_SAME_ANYWHERE},
    {"bzip2 gzip xz zstd", .work = WORK_COMPRESS},
    {"curl git-remote-http git-remote-https wget", .work = WORK_DOWNLOAD},
    {"sleep", .work = WORK_SLEEP},
    {0},
};

static const struct tool_file tool_files[] = {
    {FILE_SCRATCH, MATCH_END, ".rcgu.o"},
    {FILE_SCRATCH, MATCH_ANYWHERE, "/CMakeFiles/Progress/"},
    {FILE_SCRATCH, MATCH_START_OF_NAME, "conftest"},
    {FILE_SIDE_OUTPUT, MATCH_EXTENSIONS,
     "d dep P Po Plo Tpo cmd gcno dwo su i ii s log err tmp map lock"},
    {FILE_READY_EARLY, MATCH_END, ".rmeta"}, /* rustc goes on to make code */
    {FILE_MAY_BE_CACHE, MATCH_ANYWHERE, "cache"},
    {FILE_MAY_BE_CACHE, MATCH_ANYWHERE, "/hsperfdata_"},
    {FILE_BESIDE_CACHE, MATCH_END, "/.cleaned"},
    {FILE_BESIDE_CACHE, MATCH_ANYWHERE, "cpp_stdout."},
    {FILE_BESIDE_CACHE, MATCH_ANYWHERE, "/lock/subdir_"},
    {FILE_BESIDE_CACHE, MATCH_END, "/CACHEDIR.TAG"},
    {FILE_BESIDE_CACHE, MATCH_START_OF_NAME, "inode-cache"},
    {FILE_MARKS_BUILD_FOLDER, MATCH_END, "/CMakeCache.txt"},
};

const struct random_name random_names[] = {
    {"cc", 6, 6, CLUE_ELSEWHERE},                /* gcc */
    {"cg", 6, 6, CLUE_ELSEWHERE | CLUE_JUMBLED}, /* config.guess */
    {"cmTC_", 5, 5, CLUE_ANY},
    {"conf", 6, 6, CLUE_FOLDER | CLUE_JUMBLED}, /* config.status */
    {"cs", 6, 6, CLUE_JUMBLED},
    {"Gm", 6, 6, CLUE_ELSEWHERE}, /* make */
    {"go-build", 6, 12, CLUE_ANY},
    {"build-via-sdist-", 8, 8, CLUE_ANY},
    {"pip-install-", 8, 8, CLUE_ANY},
    {"pip-req-build-", 8, 8, CLUE_ANY},
    {"pip-wheel-", 8, 8, CLUE_ANY},
    {"rmeta", 6, 6, CLUE_FOLDER},
    {"rustc", 6, 6, CLUE_FOLDER},
    {"sed", 6, 6, CLUE_JUMBLED},
    {"st", 6, 6, CLUE_JUMBLED}, /* ar and strip */
    {"tmp.", 4, 32, CLUE_ANY},
    {"tmp", 6, 8, CLUE_FOLDER | CLUE_ELSEWHERE | CLUE_JUMBLED}, /* Python */
    {".tmp", 6, 6, CLUE_ANY},                                   /* Rust's tempfile */
    {"TryCompile-", 6, 6, CLUE_ANY},
    {0},
};

const char *const wrapper_variables[] = {"CC",
                                         "CXX",
                                         "CCACHE_PREFIX",
                                         "CMAKE_C_COMPILER_LAUNCHER",
                                         "CMAKE_CXX_COMPILER_LAUNCHER",
                                         "RUSTC_WRAPPER",
                                         NULL};

static bool matches(const struct tool_file *file, const char *path)
{
    switch (file->match) {
    case MATCH_END:
        return path_has_suffix(path, file->text);
    case MATCH_ANYWHERE:
        return strstr(path, file->text);
    case MATCH_START_OF_NAME:
        return strncmp(path_base(path), file->text, strlen(file->text)) == 0;
    default:
        return words_has_extension(path, file->text);
    }
}

bool tool_file_is(const char *path, enum file_role role)
{
    for (size_t i = 0; i < ARRAY_LEN(tool_files); i++)
        if (tool_files[i].role == role && matches(&tool_files[i], path))
            return true;
    return false;
}
