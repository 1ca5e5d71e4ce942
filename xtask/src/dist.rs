//! Packing and installing the VS Code extension.

use std::{
    env::{
        self,
        consts::{ARCH, EXE_SUFFIX, OS},
    },
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, bail};

use crate::{
    shell::{self, root},
    z3,
};

pub fn release() -> Result<PathBuf> {
    install_packages()?;
    pack(&shell::build_langlens("release")?, &root().join("target/dist"))
}

pub fn install(editor: &str) -> Result<()> {
    let mut editor = shell::program(editor, "put it on PATH, or name another with --editor")?;
    shell::run(shell::cargo().args(["install", "--locked", "--path", "server/langlens"]))?;
    let commands = cargo_commands()?;
    if !commands.join(format!("z3{EXE_SUFFIX}")).exists() {
        z3::put_beside(&commands.join("langlens"))?;
    }
    shell::run(editor.arg("--install-extension").arg(release()?).arg("--force"))
}

/// The folder that `cargo install` fills.
fn cargo_commands() -> Result<PathBuf> {
    let named = ["CARGO_INSTALL_ROOT", "CARGO_HOME"].into_iter().find_map(env::var_os);
    Ok(PathBuf::from(named.context("run this through cargo, which sets CARGO_HOME")?).join("bin"))
}

pub fn npm() -> Result<Command> {
    let mut npm = shell::program("npm", "install Node.js 20 or later")?;
    npm.current_dir(extension());
    Ok(npm)
}

/// Installs the extension's packages, unless those installed are newer than the lock file.
pub fn install_packages() -> Result<()> {
    let modified = |path| extension().join(path).metadata().and_then(|file| file.modified()).ok();
    if modified("node_modules/.package-lock.json") >= modified("package-lock.json") {
        return Ok(());
    }
    shell::run(npm()?.args(["ci", "--no-audit", "--no-fund"]))
}

/// Makes a `.vsix` in the folder `into`, with `server` and Z3 inside.
pub fn pack(server: &Path, into: &Path) -> Result<PathBuf> {
    let copy = |from: &Path, to: &str| -> Result<()> {
        let to = extension().join(to);
        fs::create_dir_all(to.with_file_name(""))?;
        Ok(fs::copy(root().join(from), to).map(drop)?)
    };
    copy(server, &format!("server/langlens{EXE_SUFFIX}"))?;
    z3::put_beside(&extension().join("server/langlens"))?;
    fs::write(extension().join("server/LICENSE-z3"), z3::LICENCE)?;
    copy("CHANGELOG.md".as_ref(), "CHANGELOG.md")?;
    for grammar in fs::read_dir(root().join("syntaxes"))? {
        let grammar = grammar?;
        if grammar.file_type()?.is_file() {
            copy(&grammar.path(), &format!("syntaxes/{}", grammar.file_name().display()))?;
        }
    }
    let licence = |name| fs::read_to_string(root().join(name));
    fs::write(extension().join("LICENSE"), [licence("LICENSE-MIT")?, licence("LICENSE-APACHE")?].join("\n"))?;

    let bundled = ["katex/LICENSE", "@dagrejs/dagre/LICENSE", "vscode-languageclient/License.txt"];
    for (package, file) in bundled.iter().filter_map(|path| path.rsplit_once('/')) {
        let name = package.rsplit('/').next().unwrap_or(package);
        copy(&extension().join("node_modules").join(package).join(file), &format!("dist/LICENSE-{name}"))?;
    }

    let platform = platform()?;
    fs::create_dir_all(into)?;
    let vsix = into.join(format!("langlens-{}-{platform}.vsix", env!("CARGO_PKG_VERSION")));
    shell::read(npm()?.args(["run", "package", "--", "--target", &platform, "--out"]).arg(&vsix))?;
    Ok(vsix)
}

fn extension() -> PathBuf {
    root().join("editors/code")
}

/// VS Code's name for this platform, so that it refuses a `.vsix` whose server could not run.
fn platform() -> Result<String> {
    let system = match OS {
        "macos" => "darwin",
        "windows" => "win32",
        other => other,
    };
    match ARCH {
        "x86_64" => Ok(format!("{system}-x64")),
        "aarch64" => Ok(format!("{system}-arm64")),
        other => bail!("VS Code does not run on {other}"),
    }
}
