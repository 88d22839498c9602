//! Real programs, fetched as crates and compiled to LLVM IR and MIR.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::{cargo, output_of};

pub struct Corpus {
    /// What the files hold, for reports.
    pub description: &'static str,
    /// Every LLVM IR file.
    pub llvm_ir: Vec<PathBuf>,
    /// A small one, and the same functions as machine IR.
    pub small_llvm_ir: PathBuf,
    pub mir: PathBuf,
    /// SQLite at -O2 and at -O0, unless the corpus is generated.
    pub sqlite_optimised: Option<PathBuf>,
    pub sqlite_unoptimised: Option<PathBuf>,
    /// Optimised output of `rustc`, likewise.
    pub rust: Option<PathBuf>,
}

const MANIFEST: &str = r#"
[package]
name = "sources"
edition = "2024"

[lib]
path = "empty.rs"

[dependencies]
libsqlite3-sys = { version = "=0.35.0", default-features = false }
lua-src = "=548.1.2"
regex-syntax = "=0.8.8"

[workspace]
"#;

const REGEX_USER: &str = "#include <regex>
bool search(const char *pattern, const char *text) { return std::regex_search(text, std::regex(pattern)); }
";

impl Corpus {
    /// Compiles whichever files are not in `work` yet.
    pub fn compile(work: &Path) -> Result<Self> {
        let ir = |name: &str, source: &str, level: &str| {
            make(&work.join(format!("{name}.{level}.ll")), |output| {
                let mut clang = Command::new("clang-22");
                clang.args([
                    "-S",
                    "-emit-llvm",
                    "-w",
                    "-DLUA_CORE",
                    "-DLUA_LIB",
                    &format!("-{level}"),
                ]);
                // Without this, passes would skip every function of a file compiled at -O0.
                clang.args(["-Xclang", "-disable-O0-optnone", source, "-o"]).arg(output);
                output_of(clang.current_dir(fetch_sources(work)?))
            })
        };
        let sqlite = "vendor/libsqlite3-sys/sqlite3/sqlite3.c";
        let (sqlite_o2, sqlite_o0) = (ir("sqlite", sqlite, "O2")?, ir("sqlite", sqlite, "O0")?);
        let (lua_o2, lua_o0) = (ir("lua", "lua.c", "O2")?, ir("lua", "lua.c", "O0")?);
        let regex = ir("regex", "regex.cpp", "O2")?;
        let rust = make(&work.join("regex-syntax.O2.ll"), |output| {
            let options = "vendor/regex-syntax/src/lib.rs --crate-name=regex_syntax --crate-type=lib \
                           --edition=2021 --cfg=feature=\"std\" --cap-lints=allow -Copt-level=2 \
                           -Ccodegen-units=1 --emit=llvm-ir -o";
            let mut rustc = Command::new("rustc");
            output_of(rustc.args(options.split(' ')).arg(output).current_dir(fetch_sources(work)?))
        })?;
        let mir = make(&work.join("lua.x86.ssa.mir"), |output| {
            let mut llc = Command::new("llc-22");
            output_of(
                llc.args(["-O2", "-stop-after=finalize-isel"]).arg(&lua_o2).arg("-o").arg(output),
            )
        })?;
        Ok(Self {
            description: "SQLite and Lua at -O2 and -O0, and at -O2 libstdc++'s `<regex>` and \
                          the Rust crate `regex-syntax`",
            llvm_ir: vec![
                sqlite_o2.clone(),
                sqlite_o0.clone(),
                lua_o2.clone(),
                lua_o0,
                regex,
                rust.clone(),
            ],
            small_llvm_ir: lua_o2,
            mir,
            sqlite_optimised: Some(sqlite_o2),
            sqlite_unoptimised: Some(sqlite_o0),
            rust: Some(rust),
        })
    }
}

/// Makes `path` unless it exists. An interrupted run leaves no file to be mistaken for a whole one.
pub fn make(path: &Path, write: impl FnOnce(&Path) -> Result<String>) -> Result<PathBuf> {
    if !path.exists() {
        eprintln!("making {}", path.display());
        let partial = path.with_extension("partial");
        write(&partial)?;
        fs::rename(partial, path)?;
    }
    Ok(path.to_owned())
}

/// `name` for a file that is to be made anew whenever `recipe` changes.
pub fn versioned(name: &str, recipe: &str) -> String {
    let mut hasher = DefaultHasher::new();
    recipe.hash(&mut hasher);
    format!("{name}-{:x}", hasher.finish())
}

pub fn fetch_sources(work: &Path) -> Result<PathBuf> {
    make(&work.join(versioned("sources", MANIFEST)), |folder| {
        fs::create_dir_all(folder)?;
        fs::write(folder.join("Cargo.toml"), MANIFEST)?;
        fs::write(folder.join("empty.rs"), "")?;
        fs::write(folder.join("regex.cpp"), REGEX_USER)?;
        let printed =
            output_of(cargo().args(["vendor", "--respect-source-config"]).current_dir(folder))?;
        let lua = "vendor/lua-src/lua-5.4.8";
        let mut includes = Vec::new();
        for entry in folder.join(lua).read_dir().context("the Lua crate has no sources")? {
            let name = entry?.file_name().to_string_lossy().into_owned();
            includes.extend(name.ends_with(".c").then(|| format!("#include \"{lua}/{name}\"\n")));
        }
        includes.sort();
        fs::write(folder.join("lua.c"), includes.concat())?;
        Ok(printed)
    })
}
