"""Small modules for the tests of a report's text and page."""

import stablehlo_fast as sf


def quoted(text):
    return '"' + "".join(f"\\{byte:02X}" for byte in text.encode(errors="surrogateescape")) + '"'


def mistaken(file="model.py", line=1, name="x", axis="data"):
    """The report on a constraint, at `file:line`, that replicates the large input `name`."""
    mesh_axis, tensor = quoted(axis), "tensor<8192x8192xf32>"
    return sf.analyze(
        sf.parse(f"""
        module @{quoted(name)} {{
          sdy.mesh @m = <[{mesh_axis}=8, "idle"=2]>
          func.func @main(%x: {tensor} {{sdy.sharding = #sdy.sharding<@m, [{{{mesh_axis}}}, {{}}]>}} loc({quoted(name)})) -> {tensor} {{
            %0 = sdy.sharding_constraint %x <@m, [{{}}, {{}}]> : {tensor} loc({quoted(str(file))}:{line}:1)
            %1 = stablehlo.sine %0 : {tensor} loc({quoted(str(file))}:{line}:1)
            return %1 : {tensor}
          }}
        }}""")
    )


def layered(layers):
    """The report on a sound program on 1,024 devices, with two inputs for each layer."""
    weights = {
        "up": ("4096x512", '{"data", "fsdp"}, {"model"}'),
        "down": ("512x64", '{"model"}, {"fsdp":(2)4}'),
    }
    arguments = ", ".join(
        f"%{name}{layer}: tensor<{shape}xf32> {{sdy.sharding = #sdy.sharding<@m, [{dims}]>}} "
        f'loc("layers[{layer}].{name}")'
        for layer in range(layers)
        for name, (shape, dims) in weights.items()
    )
    return sf.analyze(
        sf.parse(f"""
        sdy.mesh @m = <["data"=2, "stage"=1, "fsdp"=64, "model"=8]>
        func.func @main({arguments}) -> tensor<4096x512xf32> {{
          %0 = stablehlo.sine %up0 : tensor<4096x512xf32> loc("model.py":120:1)
          %1 = stablehlo.cosine %0 : tensor<4096x512xf32> loc("model.py":12:1)
          return %1 : tensor<4096x512xf32>
        }}""")
    )
