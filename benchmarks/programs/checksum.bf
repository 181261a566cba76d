Three nested counters drive a generator of bytes and each outer round prints a letter of their sum
The cells: outer middle inner x y spare sum letter

++++++++++++[
  >-[
    >-[
      >[->>+++++<<]>>+++[-<<+>>]    x becomes five times x and three
      <<[->+>+<<]>>[-<<+>>]         add x to y
      <[->+>+<<]>[-<+>]             add y to the sum
      <<<-
    ]
    <-
  ]
  >>>>>[-<++++++++++++++++>]        keep the low four bits of the sum
  <[---------------->>+<<]
  >++++++++[->++++++++<]>+.[-]      print them as a capital
  <<<<<<<-
]
++++++++++.
