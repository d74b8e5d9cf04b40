"""Two modules with a test each, built by Maven and by Gradle with Debian's own jars."""

import re
from collections.abc import Iterator

from answers.toolchain import Run, Site, Toolchain

MODULES = ("core", "app")
PLUGINS = ("compiler", "resources", "surefire")
GRADLE = ("gradle", "--offline", "--console=plain")
GRADLE_BUILD = """subprojects {
    apply plugin: 'java'
    dependencies {
        testImplementation files('/usr/share/java/junit4.jar', '/usr/share/java/hamcrest.jar')
    }
}
"""


def write_sources(site: Site) -> None:
    for module in MODULES:
        site.write({
            f"{module}/src/main/java/Main.java": "class Main {}\n",
            f"{module}/src/test/java/MainTest.java":
                "public class MainTest { @org.junit.Test public void makes() { new Main(); } }\n",
        })


def prepare_maven(site: Site) -> None:
    site.need("mvn")
    write_sources(site)
    site.run("cp", "-rs", "/usr/share/maven-repo", "../repository")
    folder = site.folder.with_name("repository") / "org/apache/maven/plugins"
    versions = {name: max(folder.glob(f"maven-{name}-plugin/*")).name for name in PLUGINS}
    plugins = "".join(f"<plugin><artifactId>maven-{name}-plugin</artifactId>"
                      f"<version>{version}</version></plugin>"
                      for name, version in versions.items())
    parent = "<groupId>x</groupId><artifactId>all</artifactId><version>1</version>"
    site.write({"pom.xml": f"""<project><modelVersion>4.0.0</modelVersion>{parent}
<packaging>pom</packaging><modules>{"".join(f"<module>{m}</module>" for m in MODULES)}</modules>
<properties><maven.compiler.source>11</maven.compiler.source>
<maven.compiler.target>11</maven.compiler.target></properties>
<dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId>
<version>4.x</version></dependency></dependencies>
<build><plugins>{plugins}</plugins></build></project>"""})
    site.write({f"{module}/pom.xml": f"<project><modelVersion>4.0.0</modelVersion><parent>{parent}"
                f"</parent><artifactId>{module}</artifactId></project>" for module in MODULES})


def judge_maven(run: Run) -> Iterator[str]:
    total, = re.findall(r"Total time: +([\d.]+) s", run.output)
    if float(total) > run.step("mvn test")["wall_s"]:
        yield f"Maven says that it took {total} s"
    for module in MODULES:
        seconds, = re.findall(rf"\] {module} \.+ SUCCESS \[ *([\d.]+) s", run.output)
        if run.step(f"surefire tests in {module}")["wall_s"] > float(seconds):
            yield f"the tests of {module} took longer than its {seconds} s"
    yield from run.expect_partial(False)


def prepare_gradle(site: Site) -> None:
    site.need("gradle")
    site.environment["GRADLE_USER_HOME"] = str(site.folder.with_name("gradle"))
    write_sources(site)
    site.write({"build.gradle": GRADLE_BUILD, "settings.gradle": f"include {MODULES}\n"})


def clean_gradle(site: Site) -> None:
    site.remove("*/build")


def warm_gradle(site: Site) -> None:
    clean_gradle(site)
    site.run(*GRADLE, "help")


def stop_gradle(site: Site) -> None:
    site.run("gradle", "--stop")


def judge_gradle(run: Run, is_partial: bool = False) -> Iterator[str]:
    seconds, = re.findall(r"BUILD SUCCESSFUL in (?:(\d+)m )?(\d+)s", run.output)
    if 60 * int(seconds[0] or 0) + int(seconds[1]) > run.step("gradle test")["wall_s"] + 1:
        yield f"Gradle says that it took {seconds} minutes and seconds"
    for module in () if is_partial else MODULES:
        run.step(f"gradle tests in {module}")
    yield from run.expect_partial(is_partial, "--no-daemon")


ROWS = [
    Toolchain("maven", ("mvn", "-B", "-o", "-Dmaven.repo.local=../repository", "test"),
              prepare_maven, lambda site: site.remove("*/target"), judge_maven, automatic=True),
    Toolchain("gradle-cold", (*GRADLE, "test"), prepare_gradle, clean_gradle, judge_gradle,
              stop_gradle),
    Toolchain("gradle-no-daemon", (*GRADLE, "--no-daemon", "test"), prepare_gradle, clean_gradle,
              judge_gradle),
    Toolchain("gradle-warm", (*GRADLE, "test"), prepare_gradle, warm_gradle,
              lambda run: judge_gradle(run, is_partial=True), stop_gradle),
]
