mod bad_input;
mod declarations;
mod prefix;
mod reading;
mod round_trip;
mod support;
