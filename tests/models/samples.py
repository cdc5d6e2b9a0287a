"""Small hand-written tests, as JSON data. They load; they are not meant to pass."""

import json

from ethfixtures.models.text import loads

SENDER = "0x" + "ab" * 20
ROOT = "0x" + "cd" * 32


def state():
    return {
        "_info": {"comment": "note: a sample"},
        "env": {
            "currentCoinbase": "0x" + "ef" * 20,
            "currentGasLimit": "0x0f4240",
            "currentNumber": "0x01",
            "currentTimestamp": "0x03e8",
        },
        "pre": {
            SENDER: {"nonce": "0x00", "balance": "0xff", "code": "0x", "storage": {"0x1a": "0x0b"}}
        },
        "transaction": {
            "nonce": "0x00",
            "gasPrice": "0x0a",
            "gasLimit": ["0x5208"],
            "to": "",
            "value": ["0x01"],
            "data": ["0xc0de"],
            "sender": SENDER,
        },
        "post": {
            "Berlin": [{"hash": ROOT, "logs": ROOT, "indexes": {"data": 0, "gas": 0, "value": 0}}]
        },
    }


def load_one(test):
    (fixture,) = loads(json.dumps({"sample": test}), path="sample.json")
    return fixture
