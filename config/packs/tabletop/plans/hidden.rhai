[step("lift", #{ cup: bank.cover_of(bank.find(cube)) })]
