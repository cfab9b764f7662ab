#nullable enable
using System;

namespace AOT
{
    /// <summary>
    /// IL2CPP knows this attribute by its name, so an assembly that cannot refer to the engine declares its own.
    /// </summary>
    [AttributeUsage(AttributeTargets.Method)]
    internal sealed class MonoPInvokeCallbackAttribute : Attribute
    {
        public MonoPInvokeCallbackAttribute(Type type) => DelegateType = type;

        public Type DelegateType { get; }
    }
}
