"""Collectives and channels on a grid of replicas and partitions."""

import threading

import numpy as np
import pytest

import stablehlo_fast as sf

CHANNEL = "channel_handle = #stablehlo.channel_handle<handle = 1, type = 0>"


def on_grid(op, attributes, size=1, grid=(2, 2), preamble=""):
    """Each process offers its own id."""
    module = sf.parse(f"""{preamble}
    func.func @main(%x: tensor<1xi32>) -> tensor<{size}xi32> {{
      %0 = "stablehlo.{op}"(%x) {{{attributes}}} : (tensor<1xi32>) -> tensor<{size}xi32>
      return %0 : tensor<{size}xi32>
    }}""")
    ids = np.arange(np.prod(grid), dtype=np.int32)[:, None]
    return sf.interpret(module, ids, grid=grid)[0].tolist()


def gather(groups, *others, size=2, **settings):
    attributes = ", ".join(["all_gather_dim = 0 : i64", f"replica_groups = {groups}", *others])
    return on_grid("all_gather", attributes, size, **settings)


def test_the_four_ways_to_form_groups():
    both = "dense<[[1, 0]]> : tensor<1x2xi64>"
    assert gather(both) == [[2, 0], [3, 1], [2, 0], [3, 1]]
    assert gather(both, CHANNEL, size=4) == [[2, 0, 3, 1]] * 4
    flat = "dense<[[3, 0], [1, 2]]> : tensor<2x2xi64>"
    assert gather(flat, CHANNEL, "use_global_device_ids") == [[3, 0], [1, 2], [1, 2], [3, 0]]
    assert on_grid("collective_broadcast", f"replica_groups = {both}, {CHANNEL}") == [
        [1],
        [1],
        [3],
        [3],
    ]


@pytest.mark.parametrize(
    ("mesh", "axis", "expected"),
    [
        ("@mesh", 'name = "x"', [[0, 2], [1, 3], [0, 2], [1, 3]]),
        ('#stablehlo.mesh<axes = [#stablehlo.mesh_axis<name = "z", size = 4>]>', 'name = "z", sub_axis_info = (2)2', [[0, 1], [0, 1], [2, 3], [2, 3]]),
    ],
)  # fmt: skip
def test_groups_from_mesh_axes(mesh, axis, expected):
    groups = (
        f"#stablehlo.replica_group_mesh_axes<mesh = {mesh}, axes = [#stablehlo.axis_ref<{axis}>]>"
    )
    assert gather(groups, grid=(4, 1), preamble='sdy.mesh @mesh = <["x"=2, "y"=2]>') == expected


def test_a_group_beyond_the_grid_is_refused():
    with pytest.raises(
        sf.Error,
        match=r"3:\d+: stablehlo.all_gather: there is no replica 2 in a grid of 2 replicas",
    ):
        gather("dense<[[0, 1, 2]]> : tensor<1x3xi64>", size=3)


PARALLEL = """
func.func @sender(%x: tensor<i32>) {
  %token = stablehlo.after_all : !stablehlo.token
  %0 = "stablehlo.send"(%x, %token) {channel_handle = #stablehlo.channel_handle<handle = CHANNEL, type = 2>, is_host_transfer = true}
    : (tensor<i32>, !stablehlo.token) -> !stablehlo.token
  return
}
func.func @receiver() -> tensor<i32> {
  %token = stablehlo.after_all : !stablehlo.token
  %0:2 = "stablehlo.recv"(%token) {channel_handle = #stablehlo.channel_handle<handle = 1, type = 3>, is_host_transfer = true}
    : (!stablehlo.token) -> (tensor<i32>, !stablehlo.token)
  return %0#0 : tensor<i32>
}
func.func @main(%x: tensor<i32>) -> tensor<i32> {
  %0 = "interpreter.run_parallel"(%x) {programs = [[@receiver], [@sender]]} : (tensor<i32>) -> tensor<i32>
  return %0 : tensor<i32>
}"""


def test_run_parallel_runs_different_programs():
    assert sf.interpret(sf.parse(PARALLEL.replace("CHANNEL", "1")), 7) == [7]


def test_a_deadlock_is_an_error_and_leaves_no_thread():
    before = set(threading.enumerate())
    text = PARALLEL.replace("CHANNEL", "2").replace(
        "[[@receiver], [@sender]]", "[[@receiver, @sender, @receiver]]"
    )
    with pytest.raises(
        sf.Error, match=r"stablehlo\.recv: deadlock: process 0 waits for a send on channel 1"
    ) as caught:
        sf.interpret(sf.parse(text), 7)
    assert caught.value.line == 10
    for thread in set(threading.enumerate()) - before:
        thread.join(30)
        assert not thread.is_alive()
