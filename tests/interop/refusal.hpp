// The check that a call throws, and says why.
#pragma once

#include <doctest/doctest.h>

#include <fusecv/core/error.hpp>
#include <string>

template <class Call>
void check_refusal(const std::string& phrase, Call call) {
  std::string message = "nothing was thrown";
  try {
    call();
  } catch (const fusecv::Error& error) {
    message = error.what();
  }
  CHECK_MESSAGE(message.find(phrase) != std::string::npos, "expected \"", phrase,
                "\" in: ", message);
}
