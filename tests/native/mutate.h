// Changes to MLIR text that often leave it well-formed, so that they reach beyond the parser.
#pragma once

#include <random>
#include <string>

namespace sf::test {

void mutate(std::string& text, std::minstd_rand& random);

}  // namespace sf::test
