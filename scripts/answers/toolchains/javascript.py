"""A workspace of two packages, built by TypeScript and Vite under each package manager."""

import json
import re
from collections.abc import Iterator
from functools import partial

from answers.toolchain import Run, Site, Toolchain

TOOLS = ("pnpm@9", "yarn@1", "turbo@2", "typescript@5", "vite@7")
# Each package's commands in order. The folders have other names than the packages.
COMMANDS = {"@shop/prices": ("tsc",), "@shop/site": ("tsc", "vite build")}
SETTINGS = json.dumps({
    "compilerOptions": {"outDir": "dist", "lib": ["es5"], "types": [], "declaration": True,
                        "module": "es2020", "moduleResolution": "node", "diagnostics": True},
    "include": ["src"],
})
FILES = {
    "pnpm-workspace.yaml": "packages:\n  - packages/*\n",
    ".npmrc": "link-workspace-packages=true\nupdate-notifier=false\n",
    "turbo.json": json.dumps({"tasks": {"build": {"dependsOn": ["^build"], "cache": False}}}),
    "packages/lib/package.json": json.dumps({
        "name": "@shop/prices", "version": "1.0.0", "main": "dist/main.js",
        "scripts": {"build": "tsc -p ."}}),
    "packages/lib/tsconfig.json": SETTINGS,
    "packages/lib/src/main.ts": "export const price = 1;\n",
    "packages/web/package.json": json.dumps({
        "name": "@shop/site", "version": "1.0.0", "dependencies": {"@shop/prices": "1.0.0"},
        "scripts": {"build": "tsc -p . && vite build"}}),
    "packages/web/tsconfig.json": SETTINGS,
    "packages/web/src/main.ts": 'import {price} from "@shop/prices";\nexport const p = price;\n',
    "packages/web/index.html": '<script type="module" src="src/main.ts"></script>\n',
}


def prepare(site: Site, **manifest: str) -> None:
    site.use_npm(*TOOLS)
    site.environment |= {"TURBO_TELEMETRY_DISABLED": "1", "TURBO_NO_UPDATE_NOTIFIER": "1"}
    site.write(FILES | {"package.json": json.dumps({
        "name": "shop", "private": True, "workspaces": ["packages/lib", "packages/web"],
        **manifest})})
    site.run("npm", "install", "--offline", "--no-audit")


def clean(site: Site) -> None:
    site.remove("packages/*/dist", ".turbo")


def judge_scripts(run: Run) -> Iterator[str]:
    steps = [run.step(f"{command} in {package}")
             for package, commands in COMMANDS.items() for command in commands]
    for earlier, later in zip(steps, steps[1:]):
        if not run.waits_for(later, earlier):
            yield f"{later['name']} does not wait for {earlier['name']}"
    for step, seconds in zip(steps, re.findall(r"Total time: +([\d.]+)s", run.output)):
        if not 0 < float(seconds) < step["wall_s"]:
            yield f"{step['name']} took {step['wall_s']} s, and tsc says {seconds} s"
    cpu_s = {program["name"]: program["cpu_s"] for program in run.report["programs"]}
    if cpu_s.get("node", 0) > 0.05 * run.report["cpu_s"] or not {"tsc", "vite"} <= set(cpu_s):
        yield f"the CPU time by program is {cpu_s}"


def judge_turbo(run: Run) -> Iterator[str]:
    yield from judge_scripts(run)
    summary, = run.site.folder.glob(".turbo/runs/*.json")
    for task in json.loads(summary.read_text())["tasks"]:
        seconds = (task["execution"]["endTime"] - task["execution"]["startTime"]) / 1000
        in_steps = sum(step["wall_s"] for step in run.steps
                       if step["name"].endswith(f" in {task['package']}"))
        if not 0.3 * seconds < in_steps <= seconds + 0.05:
            yield f"the steps of {task['taskId']} took {in_steps} s, and turbo says {seconds} s"


ROWS = [
    Toolchain("npm", ("npm", "run", "build", "--workspaces"), prepare, clean, judge_scripts,
              automatic=True),
    Toolchain("pnpm", ("pnpm", "-r", "run", "build"), prepare, clean, judge_scripts,
              automatic=True),
    Toolchain("yarn", ("yarn", "--offline", "workspaces", "run", "build"), prepare, clean,
              judge_scripts, automatic=True),
    # turbo is static and gives its tasks a clean environment, so they are polled.
    Toolchain("turbo", ("turbo", "run", "build", "--summarize"),
              partial(prepare, packageManager="npm@10.0.0"), clean, judge_turbo, automatic=True,
              least_programs=0.6),
    Toolchain("turbo-loose", ("turbo", "run", "build", "--summarize", "--env-mode=loose"),
              partial(prepare, packageManager="npm@10.0.0"), clean, judge_turbo, automatic=True),
]
