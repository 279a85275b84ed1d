# SPDX-License-Identifier: GPL-2.0
"""What release 1.0 promised to scripts: flags, statuses, JSON, CSV and metrics.

A later release may add to each, and to CSV only at the end of a row. Add here what it adds,
and never change or remove a line.
"""
import csv
import json
import lzma
import re
import subprocess
from pathlib import Path

import pytest

import fleet
import pai
from feeding import LIBCRYPTO, SYSTEM
from rig import hooks_held  # noqa: F401
from tally import needs_kfuncs

WORK = "alg-work hash md5 7 100"

# A flag that ends in = takes an argument.
LIVE, FORMATS, OUTPUT = "-d,--duration=", "--json --csv", "-o,--output="
FLAGS = {
    "attach": f"{LIVE} {FORMATS} {OUTPUT} -a,--all -p,--pid= -G,--cgroup= -l,--lib=",
    "cgroups": f"{LIVE} {FORMATS} {OUTPUT} -C,--cpu= -u,--user -e,--event= --map-size=",
    "check": "--json",
    "coverage": f"{FORMATS} {OUTPUT} --counted -p,--pid= -G,--cgroup=",
    "export": f"{LIVE} {OUTPUT} -i,--interval= --max-series= --linger= -k,--kernel-only --lib=",
    "inventory": f"{LIVE} {FORMATS} {OUTPUT} -a,--all -f,--format= --fail-on= -k,--kernel-only "
                 "--lib=",
    "latency": f"{LIVE} {FORMATS} {OUTPUT} --no-histogram",
    "report": f"{FORMATS} {OUTPUT} -i,--input= -b,--by= --slice= -e,--event= --kallsyms= "
              "-f,--force",
    "top": f"{LIVE} {FORMATS} {OUTPUT} -C,--cpu= -u,--user -b,--batch -i,--interval= -l,--limit= "
           "--map-size= -n,--name= -s,--sort=",
    "trace": f"{LIVE} {FORMATS} -C,--cpu= -u,--user -a,--algorithm= -p,--pid= --interval= --timer=",
}

# A member's shape is its type, a tuple of types, a dictionary of its own members, or a list with
# the shape of its elements. An empty array shows nothing, so it passes only for a MayBeEmpty.
NULL = type(None)
TEXT, NUMBER = (str, NULL), (int, NULL)


class MayBeEmpty(list):
    pass


SUMS = dict(operations=int, bytes=int, algorithms=MayBeEmpty([dict(
    algorithm=str, operations=int, bytes=int, user_operations=int, user_bytes=int)]))
TOTAL = SUMS | dict(algorithms=list(SUMS["algorithms"]))
TALLY = dict(
    duration_ns=int, missed=int, user_half_fed=bool,
    lost=dict(updates=int, time_ns=int, operations=int, bytes=int),
    cpus=[dict(cpu=int, total_ns=int, idle_ns=int, hardirq_ns=int, softirq_ns=int,
               always_online=bool)])
TIMES = dict(cpu_time_ns=int, events=[dict(event=str, count=int, enabled_ns=int, running_ns=int)])
LIBRARY = dict(pid=int, command=str, library=str, path=str, counted=bool, reason=TEXT)
SEEN = dict(operations=int, bytes=int, first_seen=str, last_seen=str)
PROPERTIES = [dict(name=str, value=str)]

JSON = {
    "top": TALLY | dict(
        user=dict(lost=int, uncovered=[dict(command=str, path=str, library=str, reason=str)]),
        total=TOTAL,
        tasks=[SUMS | dict(kind=str, pid=NUMBER, tid=NUMBER, command=str, ended=bool,
                           cpu_percent=float, runtime_ns=int, algorithm=TEXT)]),
    "cgroups": TALLY | dict(
        user=NULL, total=TOTAL | TIMES,
        cgroups=[SUMS | TIMES | dict(kind=str, cgroup=str, id=NUMBER, removed=bool,
                                     own=SUMS | TIMES)]),
    "latency": dict(
        duration_ns=int, lost=int, untimed_functions=MayBeEmpty([str]),
        drivers=[dict(algorithm=str, kernel_name=str, driver=str, call=str, timed=str, calls=int,
                      errors=int, bytes=int, total_ns=int, mean_ns=int, max_ns=int,
                      bytes_per_second=NUMBER, unused_cpu_feature=TEXT,
                      histogram=[dict(from_ns=int, below_ns=NUMBER, calls=int)])]),
    "attach": dict(duration_ns=int, lost=int, uncovered=[LIBRARY]),
    "coverage": dict(processes_denied=int, libraries=[LIBRARY]),
    "check": dict(ready=bool, checks=[dict(check=str, result=str, detail=str, remedy=TEXT)]),
    "inventory": dict(
        host=str, kernel=str, scope=str, command=str, command_status=int, user_half=bool,
        started=str, duration_ns=int, notes=[str], complete=bool,
        algorithms=[SEEN | dict(algorithm=str, standing=str, standard=TEXT, users=[SEEN | dict(
            command=TEXT, cgroup=TEXT, context=str, subsystems=MayBeEmpty([str]))])],
        af_alg=MayBeEmpty([dict(command=str, cgroup=str, type=TEXT, algorithm=TEXT, result=str,
                                error=TEXT, requests=int, first_seen=str, last_seen=str)]),
        not_covered=[dict(kind=str, subject=str, reason=str, expected=bool)]),
}
TRACE_ENTRY = dict(type=str, time_ns=int, cpu=int, pid=int, tid=int, command=TEXT, context=str,
                   algorithm=str, operations=int, bytes=int, caller=TEXT, object=TEXT)
TRACE_SUMMARY = dict(type=str, duration_ns=int, operations=int, logged=int, lost=int, missed=int,
                     gaps=int)
REPORT = dict(file=str, events=[str], estimated=bool, lost_samples=int, overflows=int,
              malformed_samples=int)
REPORT_ROW = dict(time_ns=int, time=str, cpu=int, pid=int, tid=int, command=str, algorithm=str,
                  operations=int, bytes=int, percent=float)
CYCLONEDX = dict(
    bomFormat=str, specVersion=str, serialNumber=str, version=int, properties=PROPERTIES,
    metadata=dict(timestamp=str, lifecycles=[dict(phase=str)],
                  tools=dict(components=[dict(type=str, name=str, version=str)]),
                  component={"type": str, "bom-ref": str, "name": str}),
    components=[{
        "type": str, "bom-ref": str, "name": str, "properties": PROPERTIES,
        "cryptoProperties": dict(assetType=str,
                                 algorithmProperties=dict(primitive=str, cryptoFunctions=[str])),
        "evidence": dict(occurrences=[dict(location=str, additionalContext=str)])}],
    dependencies=[dict(ref=str, dependsOn=[str])],
    compositions=[dict(aggregate=str, dependencies=[str])])

LIBRARY_COLUMNS = "pid,command,library,path,counted,reason"
CSV = {
    "top": "kind,pid,tid,cpu_percent,runtime_ns,operations,bytes,algorithm,command",
    "cgroups": "kind,cgroup,id,removed,cpu_time_ns,own_cpu_time_ns,algorithm,operations,bytes,"
               "own_operations,own_bytes,page-faults,page-faults_enabled_ns,page-faults_running_ns",
    "latency": "algorithm,kernel_name,driver,call,timed,calls,errors,bytes,total_ns,mean_ns,max_ns,"
               "bytes_per_second,unused_cpu_feature",
    "attach": LIBRARY_COLUMNS,
    "coverage": LIBRARY_COLUMNS,
    "inventory": "record,algorithm,standing,standard,command,cgroup,context,subsystems,operations,"
                 "bytes,first_seen,last_seen,type,result,error,requests,kind,subject,reason,"
                 "expected",
    "trace": "time_ns,cpu,pid,tid,command,context,algorithm,operations,bytes,caller,object",
}

BY_ALGORITHM = "algorithm half standing"
METRICS = {
    "operations_total": ("counter", BY_ALGORITHM),
    "bytes_total": ("counter", BY_ALGORITHM),
    "last_seen_timestamp_seconds": ("gauge", BY_ALGORITHM),
    "cgroup_operations_total": ("counter", f"{BY_ALGORITHM} cgroup"),
    "cgroup_bytes_total": ("counter", f"{BY_ALGORITHM} cgroup"),
    "cgroup_series": ("gauge", ""),
    "cgroup_series_limit": ("gauge", ""),
    "lost_total": ("counter", "stage"),
    "half_covered": ("gauge", "half"),
    "source_covered": ("gauge", "source"),
    "uncovered_libraries": ("gauge", ""),
    "export_timestamp_seconds": ("gauge", ""),
}

# How each subcommand is run, so that its arrays have elements. The status is the command's.
FAILING = f"-- sh -c '{WORK}; exit 9'"
ARGUMENTS = {
    "top": f"--user -- sh -c '{WORK}; echo hash sha256 1 64 softirq >{pai.KWORK}; exit 9'",
    "cgroups": f"-e page-faults {FAILING}",
    "latency": FAILING,
    "attach": "-p {pid} -d 0.1",
    "coverage": "-p {pid} --counted",
    "check": "",
    "inventory": FAILING,
    "trace": FAILING,
}


def departures(value, shape, path=""):
    if isinstance(shape, dict) and isinstance(value, dict):
        for key, inner in shape.items():
            yield from (departures(value[key], inner, f"{path}.{key}") if key in value else
                        [f"{path}.{key} is missing"])
    elif isinstance(shape, list) and isinstance(value, list):
        if not value and not isinstance(shape, MayBeEmpty):
            yield f"{path} is empty"
        for element in value:
            yield from departures(element, shape[0], f"{path}[]")
    elif type(value) not in (shape if isinstance(shape, tuple) else (shape,)):
        yield f"{path} is {value!r}"


def check_document(document, subcommand, shape):
    assert (document["version"], document["subcommand"]) == (1, subcommand)
    assert not set(departures(document, shape))


def check_columns(text, released):
    heading, *rows = csv.reader(text.splitlines())
    assert heading[:released.count(",") + 1] == released.split(",")
    assert rows and {len(row) for row in rows} == {len(heading)}


def subcommands(names):
    return [pytest.param(name, marks=[needs_kfuncs] * (name in ("top", "cgroups", "latency",
                                                                "attach"))) for name in names]


@pytest.fixture(scope="module")
def output(tmp_path_factory):
    """output(subcommand, flag), while a process has a library that cannot be counted."""
    pai.load_kwork()
    future = tmp_path_factory.mktemp("future") / LIBCRYPTO
    future.write_bytes((SYSTEM / LIBCRYPTO).read_bytes().replace(b"OpenSSL 3.5.", b"OpenSSL 3.9."))
    program = f"import ctypes; ctypes.CDLL('{future}'); print(flush=True); input()"
    with subprocess.Popen(["python3", "-Sc", program], stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE) as process:
        assert process.stdout.readline()

        def run(name, flag):
            result = pai.run(f"paicrypt {name} {flag} {ARGUMENTS[name].format(pid=process.pid)}",
                             check=False)
            assert result.returncode == (9 if "exit 9" in ARGUMENTS[name] else 0), result.stderr
            return result.stdout

        yield run
        process.kill()


@pytest.fixture
def recording(tmp_path):
    def unpack(name):
        packed = Path(__file__).parent / f"recordings/1.0-{name}.data.xz"
        (tmp_path / name).write_bytes(lzma.decompress(packed.read_bytes()))
        return tmp_path / name

    return unpack


@pytest.mark.parametrize("name", FLAGS)
def test_flags(name):
    offered = re.findall(r"^ {2,6}(?:(-\w), )?(--[\w-]+=?)",
                         pai.run(["paicrypt", name, "--help"]).stdout, re.M)
    spellings = {long for _, long in offered} | {",".join(pair) for pair in offered}
    assert not set(f"{FLAGS[name]} -v,--verbose -h,--help".split()) - spellings


@pytest.mark.parametrize("arguments, status", [
    ("-V", 0), ("--version", 0), ("-h", 0), ("--help", 0), ("help top", 0),
    ("", 2), ("nonesuch", 2), *((f"{name} --nonesuch", 2) for name in FLAGS),
    ("report /nonesuch", 1), ("inventory -k -o /nonesuch/file -- true", 1),
    ("export -k -o /nonesuch/file -- true", 1),
    ("inventory -k -- /dev/null", 126), ("inventory -k -- /nonesuch", 127),
    (f"inventory -k --fail-on weak -- sh -c '{WORK}; exit 9'", 3),
    ("inventory -k --fail-on weak -- false", 5),
    ("inventory -k --fail-on weak -d 0.1 -- sleep 60", 4),
])
def test_statuses(arguments, status):
    result = pai.run(f"paicrypt {arguments}", check=False)
    assert result.returncode == status, result.stderr


@pytest.mark.parametrize("name", subcommands(["attach", "export -k"]))
def test_the_status_is_the_command_s(name):
    result = pai.run(f"paicrypt {name} -- sh -c 'exit 9'", check=False)
    assert result.returncode == 9, result.stderr


@pytest.mark.parametrize("name", subcommands(JSON))
def test_json(output, name):
    document = json.loads(output(name, "--json"))
    check_document(document, name, JSON[name])
    if name == "inventory":
        assert document["af_alg"]
    if name == "top":
        assert {type(row["cpu"]) for row in document["tasks"] if row["kind"] == "interrupts"} == \
            {int}


def test_json_of_trace(output):
    *entries, summary = map(json.loads, output("trace", "--json").splitlines())
    assert {entry["type"] for entry in entries} == {"entry"} and summary["type"] == "summary"
    for entry in entries:
        check_document(entry, "trace", TRACE_ENTRY)
    check_document(summary, "trace", TRACE_SUMMARY)


def test_cyclonedx(output):
    document = json.loads(output("inventory", "-k -f cyclonedx"))
    assert not set(departures(document, CYCLONEDX))
    (md5,) = (component for component in document["components"] if component["name"] == "MD5")
    for owner, names in ((md5, "algorithm standing operations bytes first_seen last_seen"),
                         (document, "host kernel scope command command_status user_half started "
                                    "duration_ns complete af_alg note not_covered")):
        assert not {f"paicrypt:{name}" for name in names.split()} - \
            {entry["name"] for entry in owner["properties"]}


@pytest.mark.parametrize("name", subcommands(CSV))
def test_csv(output, name):
    check_columns(output(name, {"inventory": "--csv -k"}.get(name, "--csv")), CSV[name])


def test_metrics():
    text = pai.run(f"paicrypt export -- {WORK}").stdout
    types = dict(re.findall(r"^# TYPE pai_crypto_(\w+) (\w+)$", text, re.M))
    series = fleet.parse_metrics(text)
    for name, (kind, labels) in METRICS.items():
        assert types[name] == kind and series[name], name
        assert all(set(labels.split()) <= set(found) for found, _ in series[name]), name
    assert {"module", "perf", "cpu", "libcrypto"} <= \
        {labels["stage"] for labels, _ in series["lost_total"]}
    assert {labels["half"] for labels, _ in series["half_covered"]} == {"kernel", "user"}
    assert fleet.metric(text, "bytes_total", algorithm="MD5", half="kernel", standing="weak") == \
        [700]


@pytest.mark.parametrize("name, keys, log, more", [
    ("all", "", NULL, {}),
    ("timer", ",context", dict(mode=str, lost=int), dict(context=str)),
    ("log", ",context,caller,size", dict(mode=str, interval=int, lost=int),
     dict(context=str, caller=TEXT, object=TEXT, size_min=int, size_max=int)),
])
def test_recordings(recording, name, keys, log, more):
    document = json.loads(pai.run(f"paicrypt report --json -b time,cpu,task{keys} "
                                  f"-i {recording(name)}").stdout)
    check_document(document, "report",
                   REPORT | dict(log=log, tables=[dict(by=[str], rows=[REPORT_ROW | more])]))
    for command, algorithm, cpu, sums in (("hasher", "MD5", 0, [30, 3000]),
                                          ("small", "AES_XTS_ENC", 1, [20, 10240]),
                                          ("large", "AES_XTS_ENC", 1, [10, 40960])):
        rows = [row for row in document["tables"][0]["rows"]
                if (row["command"], row["algorithm"], row["cpu"]) == (command, algorithm, cpu)]
        assert [sum(row[unit] for row in rows) for unit in ("operations", "bytes")] == sums


@pytest.mark.parametrize("name, options, columns", [
    ("all", "", "pid,tid,command,algorithm,operations,bytes,percent"),
    ("log", "", "caller,object,algorithm,size_min,size_max,operations,bytes,percent"),
    ("log", "-b context,task,cpu,time",
     "time_ns,time,cpu,pid,tid,command,context,algorithm,operations,bytes,percent"),
])
def test_csv_of_recordings(recording, name, options, columns):
    check_columns(pai.run(f"paicrypt report --csv {options} {recording(name)}").stdout, columns)
