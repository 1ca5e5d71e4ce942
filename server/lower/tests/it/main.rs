mod classic;
mod frame;
mod paper;
