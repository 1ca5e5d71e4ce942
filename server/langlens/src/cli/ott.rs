//! The `.ott` files on a command line are one definition, as they are for Ott.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use ide::{Analysis, Host, Kind, Listing};

use super::paths;
use crate::host;

#[derive(clap::Args)]
pub struct Files {
    /// Join the like-named grammar rules and judgments of the .ott files, as Ott's `-merge true` does
    #[arg(long)]
    merge: bool,
}

impl Files {
    /// Each file that the paths stand for. Of the `.ott` files in a folder, only `--merge` makes one definition.
    pub fn expand(&self, host: &mut Host, paths: &[PathBuf], extensions: &[&str]) -> Result<Vec<PathBuf>> {
        let extensions =
            [extensions, if self.merge && !extensions.contains(&"ott") { &["ott"] } else { &[] }];
        let all = paths::expand(paths, &extensions.concat())?;
        let named: Vec<PathBuf> = paths.iter().filter(|path| self.merge || !path.is_dir()).cloned().collect();
        let mut files = paths::expand(&named, &extensions.concat())?;
        files.retain(|file| Kind::of(file) == Kind::Ott);
        ensure!(!self.merge || !files.is_empty(), "--merge joins .ott files, and none is given");
        if self.merge || files.len() > 1 {
            host.add_listings([Listing { files, merge: self.merge }]);
        }
        Ok(all)
    }

    /// The same, with one file to stand for each Ott definition.
    pub fn definitions(
        &self,
        host: &mut Host,
        paths: &[PathBuf],
        extensions: &[&str],
    ) -> Result<Vec<PathBuf>> {
        let mut files = self.expand(host, paths, extensions)?;
        let analysis = host.analysis();
        files.retain(|file| analysis.ott_files(file).first().is_none_or(|first| first == file));
        Ok(files)
    }

    /// For a command that takes one definition.
    pub fn one(&self, paths: &[PathBuf]) -> Result<(Analysis, PathBuf)> {
        let mut host = host::new(&host::Settings::default());
        if paths.len() > 1 || self.merge {
            let is_ott = |path: &PathBuf| Kind::of(path) == Kind::Ott;
            ensure!(paths.iter().all(is_ott), "give one definition: only .ott files can be listed together");
            self.expand(&mut host, paths, &[])?;
        }
        Ok((host.analysis(), paths[0].clone()))
    }
}
