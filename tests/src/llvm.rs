//! Makes LLVM IR, and runs passes on it.

use meetpoint::edit::Editor;
use meetpoint_llvm::{Error, Module};
use meetpoint_passes::{Pass, Pipeline};

/// The parts from 0 up to `count`, joined.
pub fn repeat(count: usize, part: impl Fn(usize) -> String) -> String {
    (0..count).map(part).collect()
}

/// The passes in `list`, which has commas between their names.
pub fn pipeline(list: &str) -> Pipeline {
    Pipeline::from_iter(list.split(',').map(|name| Pass::named(name).expect(name))).verifying(true)
}

/// What `meetpoint rewrite --verify-each --passes LIST` makes of `text`.
pub fn rewritten(list: &str, text: &str) -> Result<String, Error> {
    let (module, pipeline, mut editor) = (Module::parse(text)?, pipeline(list), Editor::default());
    if pipeline.needs_module() {
        return module.rewrite(|members| pipeline.run_on_module(members));
    }
    let rewrites =
        module.functions().map(|it| it.parse()?.rewrite(&mut editor, |it| pipeline.run(it)));
    Ok(module.write(rewrites.collect::<Result<Vec<_>, _>>()?))
}
