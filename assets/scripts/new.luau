local Thing = {}

-- Degrees a second. Plain fields such as this one show in the Inspector.
Thing.speed = 90

function Thing:start()
end

function Thing:update(dt)
    self.entity.Transform.rotation += vector.create(0, self.speed * dt, 0)
end

function Thing:touch(other)
    print(self.entity.name, "is touched by", other.name)
end

return Thing
