-- Prints how many of sysbench's keys, counted from 0, lie below each of --ends and not below the one before.
-- The last end is the number of rows.
sysbench.cmdline.options = { ends = { "The ends of the bins, with commas", "" } }

function event()
  local ends, counts = {}, {}
  for e in string.gmatch(sysbench.opt.ends, "%d+") do
    table.insert(ends, tonumber(e))
    table.insert(counts, 0)
  end
  for _ = 1, 4000000 do
    local row, bin = sysbench.rand.default(1, ends[#ends]) - 1, 1
    while row >= ends[bin] do bin = bin + 1 end
    counts[bin] = counts[bin] + 1
  end
  print(table.concat(counts, " "))
end
