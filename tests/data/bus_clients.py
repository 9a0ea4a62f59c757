"""Drives a virtual bus with a maker's own library: bus_clients.py LIBRARY PORT. It turns the base and prints where it went."""

import json
import sys
import time

IDS = [1, 2, 3, 4, 5, 6]
RATE = 1_000_000


def settled(read):
    """Returns a reading once it has stopped changing."""
    last = None
    while (now := read()) != last:
        last = now
        time.sleep(0.4)
    return now


def feetech(name):
    import scservo_sdk as sdk

    port, packets = sdk.PortHandler(name), sdk.PacketHandler(0)
    port.setBaudRate(RATE)
    # The library allows a busy test machine too little time for an answer.
    port.setPacketTimeout = lambda _: port.setPacketTimeoutMillis(2000)
    models = [packets.ping(port, id)[0] for id in IDS]
    group = sdk.GroupSyncRead(port, packets, 56, 2)
    for id in IDS:
        group.addParam(id)

    def read():
        assert group.txRxPacket() == sdk.COMM_SUCCESS
        return group.getData(1, 56, 2)

    for id in IDS:
        assert packets.write1ByteTxRx(port, id, 40, 1) == (sdk.COMM_SUCCESS, 0)
    assert packets.write2ByteTxRx(port, 1, 42, 2300) == (sdk.COMM_SUCCESS, 0)
    return {"models": models, "position": settled(read)}


def rustypot(name):
    import math

    import rustypot

    bus = rustypot.Sts3215PyController(serial_port=name, baudrate=RATE, timeout=2.0)
    models = bus.sync_read_model_number(IDS)
    bus.sync_write_torque_enable(IDS, [True] * len(IDS))
    bus.sync_write_goal_position([1], [(2300 - 2048) * math.tau / 4096])
    position = settled(lambda: bus.sync_read_present_position(IDS)[0])
    return {"models": list(models), "position": round(2048 + position * 4096 / math.tau)}


def dynamixel(name):
    import dynamixel_sdk as sdk

    port, packets = sdk.PortHandler(name), sdk.PacketHandler(2.0)
    port.setBaudRate(RATE)
    port.setPacketTimeout = lambda _: port.setPacketTimeoutMillis(2000)
    models = [packets.ping(port, id)[0] for id in IDS]
    for id in IDS:
        assert packets.write1ByteTxRx(port, id, 64, 1) == (sdk.COMM_SUCCESS, 0)
    # A servo under power refuses a write to its EEPROM, and any servo a goal beyond its limits.
    assert packets.write4ByteTxRx(port, 1, 20, 5) == (sdk.COMM_SUCCESS, 7)
    assert packets.write4ByteTxRx(port, 1, 116, 4000) == (sdk.COMM_SUCCESS, 6)
    goals = sdk.GroupSyncWrite(port, packets, 116, 4)
    goals.addParam(1, list((2300).to_bytes(4, "little")))
    goals.txPacket()
    group = sdk.GroupBulkRead(port, packets)
    for id in IDS:
        group.addParam(id, 132, 4)

    def read():
        assert group.txRxPacket() == sdk.COMM_SUCCESS
        return group.getData(1, 132, 4)

    return {"models": models, "position": settled(read)}


print(json.dumps({"feetech": feetech, "rustypot": rustypot, "dynamixel": dynamixel}[sys.argv[1]](sys.argv[2])))
