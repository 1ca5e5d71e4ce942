mod classic;
mod frame;
mod paper;
mod shorthands;
