#include "shared/secrets/secrets.h"
#include "shared/signal_safe/draft.h"
#include "shared/signal_safe/secret_values.h"
#include "tests/unit/model_support.h"
#include "tests/unit/unit.h"

#include <stdio.h>
#include <string.h>

/* Made up, and of no service's shape. */
#define RANDOM "Zq8mVt3xKw71Lp0aRb5Y"
#define OTHER_RANDOM "h4TzW0qJx9BnK2vRf7Ld"
#define HASH "3f786850e387550fdab836ed7e6dc881de23001b"

static void check_masked(const char *command, const char *expected)
{
    struct buffer out = {0};
    struct build build;

    build_init(&build);
    add_program(&build, NO_PROGRAM, 0, 1, command);
    secrets_mask_build(&build, NULL);
    CHECK_TEXT(joined_argv(&out, build.programs.items, strchr(command, '~') ? '~' : ' '), expected);
    buffer_free(&out);
    build_free(&build);
}

TEST(secret_arguments_are_masked)
{
    static const char *const cases[][2] = {
        {"up --token=abc --password hunter2 x", "up --token=*** --password *** x"},
        {"up~--password=a b~x", "up~--password=***~x"},
        {"cc -DAPI_KEY=\"k1\" -c a.c", "cc -DAPI_KEY=\"***\" -c a.c"},
        {"env DB_PASS=pw --with-api-key=zz", "env DB_PASS=*** --with-api-key=***"},
        {"curl -u me:pw -ume:p2 --user=me:p3", "curl -u me:*** -ume:*** --user=me:***"},
        {"sh~-c~--~echo hunter2 | docker login --password-stdin",
         "sh~-c~--~echo *** | docker login --password-stdin"},
        {"mysql -ppw db", "mysql -p*** db"},
        {"git clone https://me:p/w@host/a@b", "git clone https://me:***@host/a@b"},
        {"get https://" HASH "@host/?a=1&access_token=x&b=2",
         "get https://***@host/?a=1&access_token=***&b=2"},
        {"curl~-H~Authorization: Bearer abc~-H~X-Api-Key:k",
         "curl~-H~Authorization: Bearer ***~-H~X-Api-Key:***"},
        {"sh~-c~curl -H 'Cookie: a=1; b=2' u", "sh~-c~curl -H 'Cookie: ***' u"},
        {"sh~-c~TOKEN=abc1 up --secret \"a b\"; ls", "sh~-c~TOKEN=*** up --secret \"***\"; ls"},
        {"sh~-c~up '--token=a b' --api-key='c'\\''d' x", "sh~-c~up '--token=***' --api-key=*** x"},
        {"post~{\"password\": \"a b\",\"n\":\"x\"}", "post~{\"password\": \"***\",\"n\":\"x\"}"},
        {"sh~-c~post \"{\\\"token\\\":\\\"ab1\\\"}\"",
         "sh~-c~post \"{\\\"token\\\":\\\"***\\\"}\""},
        {"echo ghp_0000000000aaaaaaaaaaAAAAAAAAAA000000", "echo ***"},
        {"npm config set //r/:_authToken abc", "npm config set //r/:_authToken ***"},
        {"up --token=abc123 abc123 abc1234", "up --token=*** *** abc1234"},
        {"up --password=postgres -U postgres", "up --password=*** -U postgres"},
        {"up --key=" HASH " " HASH, "up --key=*** " HASH},
        {"up --token=" HASH " x" HASH, "up --token=*** x***"},
        {"up " RANDOM " -p" OTHER_RANDOM "== x", "up *** -p*** x"},
        {"get https://host/a/" RANDOM "/b", "get https://host/a/***/b"},
        {"cmake -DAPI_TOKEN:STRING=abc .", "cmake -DAPI_TOKEN:STRING=*** ."},
        {"curl -fsSLu me:pw u", "curl -fsSLu me:*** u"},
        {"up~Server=db;Pwd=hunter2;Uid=sa", "up~Server=db;Pwd=***;Uid=sa"},
        {"sh~-c~echo 'a b' | docker login --password-stdin",
         "sh~-c~echo '***' | docker login --password-stdin"},
        {"sshpass -p pw ssh -p 2222 host", "sshpass -p *** ssh -p 2222 host"},
    };

    for (size_t i = 0; i < ARRAY_LEN(cases); i++)
        check_masked(cases[i][0], cases[i][1]);
}

TEST(ordinary_commands_stay_intact)
{
    static const char *const cases[] = {
        "cc -o token.o key.c -lsecret a.o -DTOKEN b.c",
        "cc -DHAVE_TOKEN=1 -DMAX_TOKEN_SIZE=4096 -Rpass=x",
        "sort --key=2 --key 1,2n",
        "mkdir -p x",
        "docker run -u 1000:1000 auth:latest",
        "up --token-file secret.txt --key server.pem --password-stdin x",
        "git clone ssh://git@host/x https://host:8080/a@b",
        "sh~-c~echo token.o: token.c; up --token=$TOKEN",
        "gcc -I/usr/include/mysql -pthread -o login -pie -L /opt/mysql -pipe",
        "cargo build -p login -p server_core",
        "rustc --extern jsonwebtoken=target/debug/deps/libjsonwebtoken-1.rlib",
        "bison --token-table parser.y",
        "git clone https://git@example.invalid/a/b",
        "sh~-c~./t1 && echo \"PASS: t1\" && echo 'token: ok'; echo PASS test2",
        "cc -DMAX_TOKEN=4096 -DNUM_PASS=3 -DDEFAULT_AUTH=AUTH_NONE -DSSL_KEY=server",
        "cc -DPASSWD=/etc/passwd -DEOF_TOKEN=tokenizer -DTOKEN=258 -DKEY_TYPE=uint64_t",
        "make~-DEOF_TOKEN=1 -O2~AUTH=OpenIdConnectProvider~KEY=tmp.Xq7ZkP2wJv",
        "docker build --secret id=npm,src=.npmrc --cache-key=" HASH,
        "git checkout " HASH " v1.2-14-g3f786850e387550f 6f1c2a4e-9b7d-4c3a-8e5f-0a1b2c3d4e5f",
        "ld -u _ZNSt3__112basic_stringIcEC1ERKS5_mmRKS4_ -u_RNvCs9xQz7KpW2vJt_3foo3bar",
        "compile -buildid " RANDOM "/" OTHER_RANDOM " -frandom-seed=" RANDOM,
        "cp /tmp/" RANDOM "/a " RANDOM ".o out/" RANDOM,
        "fetch --integrity " RANDOM " sha512-" RANDOM OTHER_RANDOM "==",
        "nix-store -q 0c7zjvq9k2xw5h8fyd1mbn4l6rg3psia-hello",
        "ghc -package-id text-2.0.1-" RANDOM,
        "tr abcdefghijklmnopqrstuvwxyz ABCDEFGHIJKLMNOPQRSTUVWXYZ",
        "cc -DV4L2_DV_BT_DMT_1280X720P60 -lLLVMX86AsmParser PBEWithHmacSHA256AndAES_128",
    };

    for (size_t i = 0; i < ARRAY_LEN(cases); i++)
        check_masked(cases[i], cases[i]);
}

TEST(a_secret_is_masked_in_the_whole_build)
{
    char variable[] = "MY_TOKEN=from-env-7";
    struct buffer out = {0};
    struct build build;

    build_init(&build);
    add_program(&build, NO_PROGRAM, 0, 1, "echo xlong-secret-7x from-env-7");
    add_program(&build, 0, 0, 1, "up --token long-secret-7");
    add_program(&build, 1, 0, 1, "up --token long-secret-7")->argv = build.programs.items[1].argv;
    build_parse_metadata(&build, "password:abc,note:long-secret-7");
    secrets_mask_build(&build, (char *[]){variable, NULL});
    CHECK_TEXT(joined_argv(&out, &build.programs.items[0], ' '), "echo x***x ***");
    CHECK_TEXT(joined_argv(&out, &build.programs.items[2], ' '), "up --token ***");
    CHECK_TEXT(build.metadata.items[0].value, "***");
    CHECK_TEXT(build.metadata.items[1].value, "***");
    buffer_free(&out);
    build_free(&build);
}

TEST(masking_any_text_keeps_the_arguments_apart)
{
    static const char *const pieces[] = {
        "~",     "~",      " ",     "'",
        "\"",    "\\",     "=",     ":",
        "@",     "://",    "token", "--token",
        "-c",    "-p",     "-u",    "curl",
        "mysql", "Bearer", "abc",   "$",
        "\n",    "-H",     "set",   "PRIVATE KEY-----",
        "/",     "|",      "echo ", "--password-stdin",
        "<",     ">",      ".",     "config",
        "<<<",   RANDOM,   "-",     "_",
    };
    struct buffer text = {0};
    uint64_t seed = 1;

    for (int round = 0; round < 20000; round++) {
        struct build build;

        build_init(&build);
        buffer_truncate(&text, 0);
        buffer_add(&text, "x~");
        for (int i = 0; i < 12; i++)
            buffer_add(&text, pieces[seeded_below(&seed, ARRAY_LEN(pieces))]);
        add_program(&build, NO_PROGRAM, 0, 1, text.data);
        buffer_add(&text, "~~last");
        struct program *program = add_program(&build, NO_PROGRAM, 0, 1, text.data);
        secrets_mask_build(&build, NULL);
        CHECK_TEXT(strrchr(joined_argv(&text, program, '~'), '~'), "~last");
        build_free(&build);
    }
    buffer_free(&text);
}

TEST(a_file_of_the_build_is_no_secret)
{
    const char *command = "run " RANDOM " TEST_PASS=regression42 --password=hunter2 hunter2";
    struct buffer out = {0};
    struct build build;

    build_init(&build);

    struct program *program = add_program(&build, NO_PROGRAM, 0, 1, command);
    add_access(&build, program, ACCESS_WRITE, "/w/" RANDOM "/regression42.log");
    add_access(&build, program, ACCESS_WRITE, "/w/hunter2.o");
    secrets_mask_build(&build, NULL);
    CHECK_TEXT(joined_argv(&out, program, ' '),
               "run " RANDOM " TEST_PASS=regression42 --password=*** hunter2");
    CHECK_TEXT(build.files.items[0].path, "/w/" RANDOM "/regression42.log");
    CHECK_TEXT(build.files.items[1].path, "/w/hunter2.o");
    buffer_free(&out);
    build_free(&build);
}

TEST(paths_and_warnings_are_masked_and_files_stay_apart)
{
    char variable[] = "A_TOKEN=" RANDOM;
    struct build build;

    build_init(&build);

    struct program *program =
        add_program(&build, NO_PROGRAM, 0, 1, "/w/" RANDOM "/up --token=" OTHER_RANDOM);
    program->cwd = pool_intern(&build.pool, "/w/" OTHER_RANDOM);
    add_access(&build, program, ACCESS_WRITE, "/w/" RANDOM ".o");
    add_access(&build, program, ACCESS_WRITE, "/w/" OTHER_RANDOM ".o");
    add_access(&build, program, ACCESS_WRITE, "/w/" RANDOM ".d");

    uint32_t old = build_add_file(&build, "/w/" RANDOM ".d");
    build.files.items[2].replaces = old;
    build_warn(&build, "cannot write /w/%s.json", OTHER_RANDOM);
    secrets_mask_build(&build, (char *[]){variable, NULL});
    CHECK_TEXT(program->exe, "/w/***/up");
    CU_ASSERT_PTR_EQUAL(program->cwd, pool_intern(&build.pool, "/w/***"));
    CHECK_TEXT(build.files.items[0].path, "/w/***.o");
    CHECK_TEXT(build.files.items[1].path, "/w/***(2).o");
    CHECK_TEXT(build.files.items[2].path, build.files.items[old].path);
    CHECK_TEXT(build.warnings.items[0], "cannot write /w/***.json");
    build_free(&build);
}

TEST(variables_are_told_apart_by_name_and_value)
{
    static const char *const secret[] = {
        "GITHUB_TOKEN=" HASH,
        "AWS_SECRET_ACCESS_KEY=/" RANDOM "/" OTHER_RANDOM,
        "PGPASSWORD=hunter2",
        "npm_config__auth=" RANDOM,
        "API_KEY=" HASH,
        "MYSQL_PWD=hunter2000",
        "SECRET_KEY_BASE=" HASH,
        "clientSecret=p@ss-w0rd",
        "NEXUS_CREDS_PSW=hunter2",
        "DEPLOY_KEY_PROD=" HASH,
        "VAULT_SECRET_ID=" HASH,
        "KEY_ID=" RANDOM,
        "GPG_PASSPHRASE=correct horse battery",
        "X_JWT=" HASH,
        "X_PAT=" HASH,
        "X_BEARER=" HASH,
        "X_COOKIE=" HASH,
        "X_LOGIN=" RANDOM,
        "X_DSN=" RANDOM,
        "SSHPASS=hunter2",
        "SLACK_WEBHOOK_URL=https://host/" HASH,
    };
    static const char *const ordinary[] = {
        "SSH_AUTH_SOCK=/tmp/ssh-" RANDOM "/agent.1",
        "TOKEN_FILE=token2",
        "KEY_PATH=keys/" RANDOM ".pem",
        "PWD=/tmp/" RANDOM,
        "OLDPWD=" RANDOM,
        "GIT_AUTHOR_NAME=" RANDOM,
        "KEYBOARD=" RANDOM,
        "TOKENIZERS_PARALLELISM=" RANDOM,
        "CACHE_KEY=" RANDOM,
        "SSH_ASKPASS=askpass2",
        "BUILDKITE_STEP_KEY=" RANDOM,
        "BUILD_KEY=" HASH,
        "POSTGRES_PASSWORD=postgres",
        "API_TOKEN=test_basic_math",
        "API_TOKEN=12345678",
        "API_TOKEN=LinuxReleaseBuild",
        "LLVM_PASS=stage2",
        "TOKEN_URL=https://host/oauth2/token",
        "API_TOKEN",
        "",
    };
    size_t length;

    for (size_t i = 0; i < ARRAY_LEN(secret); i++)
        CHECK_TEXT(secret_value_of(secret[i], &length), strchr(secret[i], '=') + 1);
    for (size_t i = 0; i < ARRAY_LEN(ordinary); i++)
        CHECK_TEXT(secret_value_of(ordinary[i], &length) ? ordinary[i] : "", "");
}

static void check_draft(char *const *environment, const char *text, const char *expected)
{
    struct draft draft;

    draft_begin(&draft, RECORD_SHELL, &(struct record_origin){0}, NULL, 0);

    size_t start = draft.size;
    draft_add_text(&draft, text);
    draft_mask(&draft, start, environment);
    CHECK_TEXT(draft.bytes + start, expected);
    CHECK_INT(draft.size - start, strlen(expected) + 1);
    draft_discard(&draft);
}

TEST(values_of_variables_are_masked_in_place)
{
    char variables[][40] = {"API_KEY=abcde1", "API_TOKEN=abcde1-gh\n", "API_SECRET=shor1",
                            "D_KEY=/etc/key", ("E_KEY=" RANDOM)};
    char *environment[] = {variables[0], variables[1], variables[2],
                           variables[3], variables[4], NULL};

    check_draft(environment, "abcde1-gh shor1 /etc/key abcde1 abcde12 x" RANDOM "y",
                "*** shor1 /etc/key *** abcde12 x***y");
}

TEST(any_number_of_variables_is_masked)
{
    char variables[3 * MAX_FINGERPRINTS][32], *environment[ARRAY_LEN(variables) + 1] = {0};

    for (size_t i = 0; i < ARRAY_LEN(variables); i++) {
        snprintf(variables[i], sizeof variables[i], "PASSWORD=hunter%zu", i);
        environment[i] = variables[i];
    }
    check_draft(environment, "hunter0 hunter64 hunter191 hunter192", "*** *** *** hunter192");
}
