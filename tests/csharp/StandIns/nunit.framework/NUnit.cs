using System;

namespace NUnit.Framework
{
    public sealed class TestAttribute : Attribute { }

    public delegate void TestDelegate();

    public static class Assert
    {
        public static void AreEqual(object expected, object actual)
        {
            if (!Equals(expected, actual))
            {
                throw new Exception($"expected {expected}, found {actual}");
            }
        }

        public static T Throws<T>(TestDelegate code) where T : Exception
        {
            try
            {
                code();
            }
            catch (T expected) when (expected.GetType() == typeof(T))
            {
                return expected;
            }
            throw new Exception($"expected {typeof(T).Name}");
        }
    }
}

namespace UnityEngine.TestTools
{
    public sealed class UnityTestAttribute : Attribute { }
}
