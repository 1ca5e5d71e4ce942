def share : Int -> { parts : Int | parts > 0 } -> Int = \whole parts -> div whole parts
def magnitude : Int -> { m : Int | m > 0 } = \n -> abs n + 1
def double = \n -> 2 * n
