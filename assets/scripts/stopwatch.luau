-- Times a run, and remembers the best one.
local Stopwatch = {}

-- The signal that ends the run.
Stopwatch.finish = "won"

function Stopwatch:update(dt)
    if not self.stopped then
        game.count("time", dt)
    end
end

function Stopwatch:signal(name)
    if name == self.finish and not self.stopped then
        self.stopped = true
        local best = math.min(game.counter("time"), store.get("best") or math.huge)
        store.set("best", best)
        game.set_counter("best", best)
    end
end

return Stopwatch
