//! Results as JUnit XML.

use std::io;

use ide::Verdict;
use quick_xml::events::BytesText;

use super::outcome::{Outcome, count};
use crate::cli::{paths, render, running};

impl Outcome<'_> {
    fn junit(&self, xml: &mut Xml) -> io::Result<()> {
        let (file, time) = (paths::shown(self.file), format!("{:.3}", self.time.as_secs_f64()));
        let attributes = [("name", self.name.as_str()), ("classname", &file), ("time", &time)];
        let case = xml.create_element("testcase").with_attributes(attributes);
        let Some(reason) = &self.finding.reason else { return case.write_empty().map(drop) };
        let tag = if self.finding.verdict > Verdict::Undecided { "failure" } else { "error" };
        let account = |xml: &mut Xml| {
            let attributes = [("type", self.finding.verdict.word()), ("message", &render::printable(reason))];
            let text = running::account(&self.finding);
            xml.create_element(tag)
                .with_attributes(attributes)
                .write_text_content(BytesText::new(&text))
                .map(drop)
        };
        case.write_inner_content(account).map(drop)
    }
}

type Xml = quick_xml::Writer<Vec<u8>>;

pub fn junit(outcomes: &[Outcome]) -> io::Result<Vec<u8>> {
    let suite = |xml: &mut Xml, outcomes: &[Outcome]| {
        let attributes = [
            ("name", paths::shown(outcomes[0].file)),
            ("tests", outcomes.len().to_string()),
            ("failures", (count(outcomes, Verdict::Failed) + count(outcomes, Verdict::Vacuous)).to_string()),
            ("errors", count(outcomes, Verdict::Undecided).to_string()),
        ];
        let suite = xml
            .create_element("testsuite")
            .with_attributes(attributes.iter().map(|(name, it)| (*name, &**it)));
        suite.write_inner_content(|xml| outcomes.iter().try_for_each(|outcome| outcome.junit(xml))).map(drop)
    };
    let mut xml = Xml::new_with_indent(Vec::new(), ' ', 2);
    xml.create_element("testsuites").write_inner_content(|xml| {
        outcomes.chunk_by(|a, b| a.file == b.file).try_for_each(|it| suite(xml, it))
    })?;
    Ok(xml.into_inner())
}
