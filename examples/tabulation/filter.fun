// Filtering twice by a predicate that is itself an input.
//
//   langlens tabulate filter.fun twice --where 'length xs <= 2'
//   langlens tabulate filter.fun twiceByStream --where 'length xs <= 2 && below 2 xs'

// A row lists the calls that were made to `p`.
def twice = \p xs -> filter p (filter p xs)

tabulate twice

// The same by hand: a function from naturals is the stream of its values.
data Nat = Z | S Nat
data Stream a = SCons a (Stream a)

def at = \stream n -> match (stream, n) with
  | (SCons x _, Z) -> x
  | (SCons _ rest, S k) -> at rest k

def twiceByStream = \table xs -> twice (at table) xs

def value = \n -> match n with
  | Z -> 0
  | S k -> 1 + value k

def below = \bound xs -> all (\x -> value x < bound) xs
