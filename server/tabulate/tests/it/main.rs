mod formulas;
mod functions;
mod generated;
mod support;
mod testing;
