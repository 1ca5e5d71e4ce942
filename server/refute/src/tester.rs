//! Generates the cases of one property, and judges them.

use machine::{
    Program,
    lab::{Answer, Event, Filling, Inputs, Lab, Node, Packed, Query, Tactic},
};
use model::{Budget, Formula, Stop, Term, TermKind};

use crate::{
    Case,
    families::Members,
    plan::{Claim, Plan, Stated},
    running::{Running, Story, Typing},
    seen::Seen,
    soundness::term,
};

/// How many clauses one question about a case may try.
pub const FUEL: u64 = 20_000;
/// The fuel for a case that is about to be reported.
const AMPLE_FUEL: u64 = 400_000;
/// The growing limits on the guesses that one question may make.
const GUESSES: [u32; 4] = [2, 5, 10, 24];
/// How many solutions of the evaluating premises are judged: for `⟶*`, how many states.
pub const MAX_RESULTS: usize = 100;
/// A term that grows past this many nodes ends its run.
pub const MAX_NODES: usize = 2_000;
/// How many values are tried for a result that the rules leave open.
pub const FILLINGS: u64 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Finding {
    Held,
    Broken,
    /// The evaluating premises do not hold.
    Unmet,
    Undecided,
}

/// Which of the generating premises are asked for. See [`Plan::stages`].
#[derive(Clone, Copy)]
pub enum Stage {
    Whole,
    Table,
    /// The case has a table that meets its premises.
    OnTable,
}

#[derive(Clone, Copy)]
enum Judge {
    /// `unread` has a bit for each variable and result that the conclusion does not mention.
    Stated {
        later: Query,
        conclusion: Query,
        unread: u64,
    },
    Sound(Running),
}

/// A property, with the queries that judge its cases.
#[derive(Clone, Copy)]
pub struct Aim<'s> {
    pub plan: &'s Plan,
    judge: Judge,
}

impl<'s> Aim<'s> {
    pub fn new(lab: &mut Lab, plan: &'s Plan) -> Aim<'s> {
        let judge = match &plan.claim {
            Claim::Stated(Stated { later, results, conclusion }) => {
                let tuple = TermKind::Tuple(results.iter().copied().map(term).collect()).into();
                let all = [&plan.variables[..], results].concat();
                let given = &plan.variables[plan.first_given()..];
                let mut read: Vec<_> = given.iter().map(|var| var.name).collect();
                conclusion.iter().for_each(|formula| {
                    formula.walk_terms(&mut |term| read.extend(term.as_var().map(|var| var.name)))
                });
                let unread = all.iter().zip(0..u64::BITS).filter(|(var, _)| !read.contains(&var.name));
                Judge::Stated {
                    unread: unread.map(|(_, at)| 1 << at).sum(),
                    later: lab.query(Inputs::Evaluated, &plan.variables, later, &[tuple]),
                    conclusion: lab.query(Inputs::Checked, &all, conclusion, &[]),
                }
            }
            Claim::Sound(soundness, _) => Judge::Sound(Running::new(lab, soundness)),
        };
        Aim { plan, judge }
    }
}

pub struct Tester<'s> {
    pub lab: Lab<'s>,
    pub plan: &'s Plan,
    /// For each stage.
    generators: [Query; 3],
    /// The generating premises, for a case that is known.
    checker: Query,
    judge: Judge,
    pub fuel: u64,
    /// How many solutions of the evaluating premises are judged.
    pub results: usize,
    /// How many there tend to be, where they end.
    pub usual_results: f32,
    /// For each stage, the work that a random derivation tends to take for each of its nodes.
    pub patience: [f32; 3],
    /// What the evaluation of the last case used, in order.
    pub run: Vec<Event>,
    /// The parts that its checks used.
    pub checked: Vec<u32>,
    /// The parts that have a share in its failure. Only [`Tester::confirming`] adds those of its premises.
    pub involved: Vec<u32>,
    /// A smaller case that is likely to fail too.
    pub lead: Option<Packed>,
    /// If it is there, a failure is told in it.
    pub story: Option<Story>,
    /// If it is there, the values for which the conclusion has held. They add nothing to `checked` again.
    pub concluded: Option<Seen>,
    /// The queries that type a state, by the sizes of its stores.
    pub typings: Vec<(Vec<usize>, Typing)>,
}

impl<'s> Tester<'s> {
    pub fn new(program: &'s Program, plan: &'s Plan, seed: u64) -> Tester<'s> {
        let mut lab = Lab::new(program, &plan.given, seed);
        let mut query = |premises: &[Formula]| lab.query(Inputs::Sought, &plan.variables, premises, &[]);
        let whole = query(&plan.premises);
        let generators =
            plan.stages().map_or([whole; 3], |(table, rest)| [whole, query(&table), query(&rest)]);
        let checker = lab.query(Inputs::Open, &plan.variables, &plan.premises, &[]);
        let judge = Aim::new(&mut lab, plan).judge;
        Tester {
            lab,
            plan,
            generators,
            checker,
            judge,
            fuel: FUEL,
            results: MAX_RESULTS,
            usual_results: 8.0,
            patience: [8.0; 3],
            run: Vec::new(),
            checked: Vec::new(),
            involved: Vec::new(),
            lead: None,
            story: None,
            concluded: None,
            typings: Vec::new(),
        }
    }

    pub fn aim(&self) -> Aim<'s> {
        Aim { plan: self.plan, judge: self.judge }
    }

    /// Goes on with another property that has the same cases.
    pub fn turn_to(&mut self, aim: Aim<'s>) {
        (self.plan, self.judge) = (aim.plan, aim.judge);
    }

    /// Runs `work` in a level of its own, which shares no unknown with the current one.
    pub fn apart<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.lab.enter_apart();
        let result = work(self);
        self.lab.leave();
        result
    }

    /// Runs `work`, and then undoes what it bound.
    pub fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.lab.enter();
        let result = work(self);
        self.lab.leave();
        result
    }

    /// The case of which nothing is known.
    pub fn blank(&mut self) -> Node {
        let unknowns: Vec<Node> =
            self.plan.categories.iter().map(|&category| self.lab.unknown(category)).collect();
        self.lab.tuple(&unknowns)
    }

    /// Asks for the ways to complete the case that meet the generating premises.
    pub fn generate(&mut self, case: Node, tactic: Tactic) {
        self.generate_stage(case, Stage::Whole, tactic);
    }

    pub fn generate_stage(&mut self, case: Node, stage: Stage, tactic: Tactic) {
        self.lab.focus(case);
        let args = self.lab.children(case).to_vec();
        self.lab.ask(self.generators[stage as usize], &args, tactic);
    }

    /// The queries that run programs, if the property is one half of soundness.
    pub fn running(&self) -> Option<Running> {
        if let Judge::Sound(running) = self.judge { Some(running) } else { None }
    }

    /// Whether the evaluation of the last case took a step.
    pub fn has_stepped(&self) -> bool {
        self.run
            .iter()
            .any(|event| self.plan.steps.contains(&self.lab.parts()[event.part as usize].origin.item))
    }

    /// Whether a failure of soundness has typed its last sound state, which then stands for the case's `premises`.
    /// It cannot if the type has a name that the rules make up.
    pub fn has_retyped(&self, premises: &[u32]) -> bool {
        self.running().is_some() && self.involved.iter().any(|part| premises.contains(part))
    }

    pub fn pack(&mut self, case: Node) -> Packed {
        self.lab.pack(case, &self.plan.categories)
    }

    pub fn read(&self, case: Node) -> Case {
        let names = self.plan.variables.iter().map(|var| var.name);
        Case { values: names.zip(self.lab.read(self.lab.children(case))).collect() }
    }

    /// Brings a case into this level, if it suits the property and meets the generating premises.
    pub fn load(&mut self, case: &Case, budget: &mut Budget) -> Result<Option<Node>, Stop> {
        let value = |var: &model::Var| {
            case.values.iter().find(|(name, _)| *name == var.name).map(|(_, term)| term.clone())
        };
        let Some(terms) = self.plan.variables.iter().map(value).collect::<Option<Vec<Term>>>() else {
            return Ok(None);
        };
        let Some(case) = self.lab.load(&terms, budget)? else { return Ok(None) };
        let args = self.lab.children(case).to_vec();
        if !args.iter().zip(&self.plan.categories).all(|(&arg, &category)| self.lab.may_belong(arg, category))
        {
            return Ok(None);
        }
        self.lab.focus(case);
        if self.decide(self.checker, &args, budget)? == Some(true) {
            return Ok(Some(case));
        }
        // What the premises compute may hold names that they make up anew, or may have changed with the rules.
        let mut args = args;
        for at in (0..args.len()).filter(|&at| self.plan.computed[at]) {
            args[at] = self.lab.unknown(self.plan.categories[at]);
        }
        let case = self.lab.tuple(&args);
        self.lab.focus(case);
        self.lab.ask(self.checker, &args, Tactic::Decide(GUESSES[2]));
        if self.lab.next(self.fuel, budget)? != Answer::Solved {
            return Ok(None);
        }
        self.checked.extend(self.lab.events().map(|event| event.part));
        self.lab.fill(case, Filling::Smallest, budget)
    }

    /// A tester that has judged this case alone, and the case in it, if it is a counterexample.
    pub fn confirming(
        program: &'s Program,
        plan: &'s Plan,
        case: &Case,
        budget: &mut Budget,
    ) -> Result<Option<(Tester<'s>, Node)>, Stop> {
        let mut tester = Tester::new(program, plan, 0);
        (tester.fuel, tester.story) = (AMPLE_FUEL, Some(Story::default()));
        let Some(case) = tester.load(case, budget)? else { return Ok(None) };
        let premises = std::mem::take(&mut tester.checked);
        let finding = tester.judge(case, budget)?;
        if !tester.has_retyped(&premises) {
            tester.involved.extend(premises);
        }
        Ok((finding == Finding::Broken).then_some((tester, case)))
    }

    /// Whether the query holds of these terms, if that can be told.
    pub fn decide(&mut self, query: Query, args: &[Node], budget: &mut Budget) -> Result<Option<bool>, Stop> {
        for guesses in GUESSES {
            let answer = self.apart(|tester| {
                tester.lab.ask(query, args, Tactic::Decide(guesses));
                let answer = tester.lab.next(tester.fuel, budget);
                if answer == Ok(Answer::Solved) {
                    tester.checked.extend(tester.lab.events().map(|event| event.part));
                }
                answer
            });
            match answer? {
                Answer::Solved => return Ok(Some(true)),
                Answer::Exhausted => return Ok(Some(false)),
                Answer::CutShort => {}
                Answer::Doubtful(_) | Answer::OutOfFuel => break,
            }
        }
        Ok(None)
    }

    /// The case is ground, and meets the generating premises.
    pub fn judge(&mut self, case: Node, budget: &mut Budget) -> Result<Finding, Stop> {
        self.run.clear();
        self.checked.clear();
        self.involved.clear();
        self.lead = None;
        self.apart(|tester| {
            tester.lab.focus(case);
            match (tester.judge, &tester.plan.claim) {
                (Judge::Sound(running), Claim::Sound(soundness, half)) => {
                    running.judge(tester, soundness, *half, case, budget)
                }
                (Judge::Stated { later, conclusion, unread }, Claim::Stated(stated)) => {
                    tester.judge_stated(stated, [later, conclusion], unread, case, budget)
                }
                _ => unreachable!("the judge was made from the claim"),
            }
        })
    }

    fn judge_stated(
        &mut self,
        stated: &Stated,
        [later, conclusion]: [Query; 2],
        unread: u64,
        case: Node,
        budget: &mut Budget,
    ) -> Result<Finding, Stop> {
        let args = self.lab.children(case).to_vec();
        let mut finding = Finding::Unmet;
        self.lab.ask(later, &args, Tactic::Decide(GUESSES[2]));
        for count in 0..self.results {
            match self.lab.next(self.fuel / 4, budget)? {
                Answer::Solved => {}
                Answer::Exhausted => {
                    self.usual_results = 0.95 * self.usual_results + 0.05 * count as f32;
                    break;
                }
                _ => return Ok(if finding == Finding::Held { finding } else { Finding::Undecided }),
            }
            self.run.clear();
            self.run.extend(self.lab.events());
            self.run.reverse();
            let results = self.lab.results()[0];
            if self.lab.size(results, MAX_NODES).is_none() {
                return Ok(if finding == Finding::Held { finding } else { Finding::Undecided });
            }
            let found = self.each_filling(results, budget, &mut |tester, results, budget| {
                let all = [&args[..], tester.lab.children(results)].concat();
                let holds = tester.conclude(conclusion, &all, unread, budget)?;
                if holds == Some(false) {
                    tester.involved.extend(tester.run.iter().map(|event| event.part));
                    tester.tell_stated(stated, &all);
                }
                Ok(holds
                    .map_or(Finding::Undecided, |holds| if holds { Finding::Held } else { Finding::Broken }))
            })?;
            match found {
                Finding::Broken => return Ok(found),
                Finding::Undecided if finding == Finding::Held => {}
                _ => finding = found,
            }
        }
        Ok(finding)
    }

    /// Many runs meet in the same states, of which the conclusion is asked once.
    fn conclude(
        &mut self,
        conclusion: Query,
        all: &[Node],
        unread: u64,
        budget: &mut Budget,
    ) -> Result<Option<bool>, Stop> {
        if self.concluded.is_none() || unread == 0 {
            return self.decide(conclusion, all, budget);
        }
        let is_read = |at: u32| unread.checked_shr(at).is_none_or(|bits| bits & 1 == 0);
        let read: Vec<Node> = (0..).zip(all).filter(|&(at, _)| is_read(at)).map(|(_, &node)| node).collect();
        let read = self.lab.tuple(&read);
        let digest = self.lab.digest(read);
        if self.concluded.as_ref().is_some_and(|concluded| concluded.has(digest)) {
            return Ok(Some(true));
        }
        let holds = self.decide(conclusion, all, budget)?;
        if let (Some(true), Some(concluded)) = (holds, &mut self.concluded) {
            concluded.add(digest);
        }
        Ok(holds)
    }

    fn tell_stated(&mut self, stated: &Stated, values: &[Node]) {
        let Some(story) = &mut self.story else { return };
        let variables = [&self.plan.variables[..], &stated.results].concat();
        let formulas = [&stated.later[..], &stated.conclusion].concat();
        // As one formula, so that a name that was made up is spelt alike in all of them.
        let whole: Formula = model::FormulaKind::And(formulas.clone()).into();
        if let model::FormulaKind::And(parts) = self.lab.instance(&whole, &variables, values).kind {
            let mut parts = Members::spell_out(&formulas, parts, &self.plan.families);
            story.goal = parts.pop();
            story.later = parts;
        }
    }

    /// Judges a result. One that has unknowns stands for every term, so a few are tried, the same each time.
    pub fn each_filling(
        &mut self,
        result: Node,
        budget: &mut Budget,
        judge: &mut dyn FnMut(&mut Self, Node, &mut Budget) -> Result<Finding, Stop>,
    ) -> Result<Finding, Stop> {
        if let Some(ground) = self.lab.ground(result) {
            return judge(self, ground, budget);
        }
        let mut finding = Finding::Undecided;
        for seed in 0..FILLINGS {
            let found = self.nested(|tester| {
                let rng = std::mem::replace(tester.lab.rng(), fastrand::Rng::with_seed(seed));
                let filled = tester.lab.fill(
                    result,
                    if seed == 0 { Filling::Smallest } else { Filling::Varied },
                    budget,
                );
                *tester.lab.rng() = rng;
                filled?.map_or(Ok(Finding::Undecided), |ground| judge(tester, ground, budget))
            })?;
            match found {
                Finding::Broken => return Ok(found),
                Finding::Undecided => {}
                _ => finding = found,
            }
        }
        Ok(finding)
    }
}
