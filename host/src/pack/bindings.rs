//! The types and traits that are generated from the interface in `wit/`.

wasmtime::component::bindgen!({
    path: "wit",
    world: "pack",
    imports: { default: trappable },
    with: {
        "inlay:pack/host.value": crate::model::call::View,
        "inlay:pack/host.output": crate::model::call::OutputId,
    },
});
