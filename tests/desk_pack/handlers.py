import time

from skillyard_skills import File

NOTES = ["a|b", "[点我](http://a.example)", "<img src=x>", "\x1b[2J=1+1", "华东"]
MANUAL = b"<script>alert(1)</script>" * 100_000  # It takes three parts.


def _note(call, *words):
    with (call.data_dir / "ledger").open("a") as ledger:
        print(call.caller, *words, file=ledger)
    return {}


def list_orders(call):
    return {"orders": [{"note": NOTES[n % 5], "amount": 7 * n} for n in range(45)]}


def get_manual(call):
    return {"file": File('员工"手册.html', MANUAL)}


def make_report(call):
    """It goes on for as long as a test keeps the file `hold-CALLER`."""
    _note(call, "report")
    call.progress(0.5, "汇总中")
    while (call.data_dir / f"hold-{call.caller.rpartition('/')[2]}").exists():
        call.progress(0.5, "汇总中")
        time.sleep(0.05)
    return {"file": File("月报.csv", b"month,total\n")}


def refund(call, amount, shop):
    return _note(call, "refund", amount)


def send_file(call, file, stamp=None):
    return _note(call, "sent", file.name, len(file.content))


def list_codes(call):
    return {"codes": [{"door": "east", "code": "s3cr3t"}]}


def count_sales(call, region):
    return {}


def tidy(call):
    return {}
